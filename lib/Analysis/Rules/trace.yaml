version: 1
dialects: [trace]
types:
  - {names: ["!trace.any", "!trace.collection"], holds: tensor}
  - {names: ["!trace.none"], holds: scalar}
ops:
  - {names: [trace.literal, trace.comment], probe: false}
  - {names: [trace.unpack_sequence, trace.pack_sequence, trace.del], probe: false}

  # Thunder's debug transform skips these too, so the probes get its numbers.
  - symbols:
      - "python.*"
      - "unpack_{trivial,sequence,tuple,list,attr,getitem,key,dict_key}"
      - "{construct_tuple,pack_list,_get_cache_info,get_thunder_module}"
    probe: false
  - symbols:
      - "check_{tensor_metadata,tensor_shape_and_metadata,none,empty,len,type}"
      - "check_{literal_like,instance,number_type_and_value,bool_conversion}"
      - "check_{string_value,slice_value}"
      - "{assert_tensor_metadata,assert_compare,print,python_print}"
    probe: false

  - {symbols: [is_nonzero, __bool__], sync: branch, device: [0], results: host}
  - {symbols: [tolist, numpy], sync: d2h-copy, device: [0], results: host}
  - {symbols: [print, python_print], sync: print, device: [all]}
  - symbols: ["*cuda*.synchronize", "*{accelerator,Stream,Event}.synchronize", "{*.distributed,c10d}.barrier"]
    sync: wait
  - symbols: [torch_xla.sync]
    when: [{value: keyword wait, is: ["true"]}]
    sync: wait
  - {symbols: ["{shape,size,numel,dim,_shape_as_tensor}"], results: host}

  # In a trace that names only the CPU, `x.to(y.device)` also prints as a copy
  # to the CPU. It is one only if the user spelled the device out.
  - {symbols: [cpu], results: host}
  - symbols: [to]
    when: [{value: all, is: [cpu]}]
    results: host
  - symbols: [to]
    when: [{value: all, is: ["*evice(cpu)"], source: ["*[\"']cpu[\"']*"]}]
    # Under thunderfx the source is FX's, which prints any device in this way.
    unless: [{source: ["*device(type=*"]}]
    results: host
  - symbols: [to]
    when:
      - {value: all, is: ["*evice(cpu)"]}
      - {value: 0, type: ["*#trace.device<\"cuda*"]}
    results: host
  - {symbols: [cuda], results: device}
  - symbols: [to, device_put]
    when: [{value: all, is: ["cuda*", "*evice(cuda*"]}]
    results: device
  - symbols: [device_put]
    when: [{value: all, is: [cpu, "*evice(cpu)"]}]
    results: host
  - symbols: [to, cpu, cuda, device_put, type_as]
    unless: [{value: keyword non_blocking, is: ["true"]}]
    sync: d2h-copy
    device: [0]
    host: [results]
  - symbols: [to, cuda, device_put, type_as]
    unless: [{value: keyword non_blocking, is: ["true"]}]
    sync: h2d-copy
    device: [results]
    host: [0]
  - {symbols: [type_as], follows: [1]}
  - symbols: [tensor, as_tensor, tensor_from_sequence]
    when: [{value: results, type: ["*#trace.device<\"cuda*"]}]
    unless: [{value: 0, type: ["tensor<*"]}, {value: results, type: ["tensor<{,*x}0x*"]}]
    sync: h2d-copy
  # PyTorch's copy_ takes the destination first, and Thunder's prim the source.
  - symbols: ["*Tensor.copy_", ltorch.copy_, "*aten.copy_"]
    unless: [{value: "2..", is: ["true"]}]
    sync: d2h-copy
    device: [1]
    host: [0]
  - symbols: ["*Tensor.copy_", ltorch.copy_, "*aten.copy_"]
    unless: [{value: "2..", is: ["true"]}]
    sync: h2d-copy
    device: [0]
    host: [1]
  - symbols: [copy_]
    when: [{attribute: callee, is: [copy_, prims.copy_]}]
    sync: d2h-copy
    device: [0]
    host: [1]
  - symbols: [copy_]
    when: [{attribute: callee, is: [copy_, prims.copy_]}]
    sync: h2d-copy
    device: [1]
    host: [0]

  - symbols: ["{arange,iota,zeros,ones,empty,rand,randn,randint}"]
    uses: dynamic-shape
    operands: [all]
  - {symbols: [full], uses: dynamic-shape, operands: [0]}
  - symbols: ["{reshape,view,expand,repeat,narrow,split,topk,slice_prim}"]
    uses: dynamic-shape
    operands: ["1.."]
  - {symbols: [print, python_print], uses: print, operands: [all]}
  - {symbols: [_assert_scalar, _check], uses: assert, operands: [0]}
