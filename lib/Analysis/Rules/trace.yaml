version: 1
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

  - symbols: ["{item,_local_scalar_dense,equal,allclose,__int__,__float__,__contains__}"]
    # These check their values on the CPU alone.
    unless: [{inside: ["torch.nn.functional.one_hot", "torch.*quantile"]}]
    sync: scalar-read
    device: [all]
    results: host
  - {symbols: [is_nonzero, __bool__], sync: branch, device: [0], results: host}
  - {symbols: [tolist, numpy], sync: d2h-copy, device: [0], results: host}
  - {symbols: [print, python_print], sync: print, device: [all]}
  - {symbols: ["*cuda*.synchronize", "*{accelerator,Stream,Event}.synchronize"], sync: wait}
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
    unless: [{value: 0, type: ["tensor<*"]}]
    sync: h2d-copy
  # PyTorch's copy_ takes the destination first, and Thunder's prim the source.
  - symbols: [Tensor.copy_, ltorch.copy_, "*aten.copy_"]
    unless: [{value: "2..", is: ["true"]}]
    sync: d2h-copy
    device: [1]
    host: [0]
  - symbols: [Tensor.copy_, ltorch.copy_, "*aten.copy_"]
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

  - symbols:
      - "{nonzero,argwhere,masked_select,bincount,nms}"
      - "{unique,_unique2,unique_dim,unique_consecutive}"
    sync: dynamic-shape
    device: [all]
  - symbols: [where]
    unless: [{value: "1..", is: ["*"]}]
    sync: dynamic-shape
    device: [0]
  - symbols: [getitem, __getitem__]
    when: [{value: 1, type: ["tensor<*xi1[,>]*"]}]
    sync: dynamic-shape
    device: [1]
  - symbols: [getitem, __getitem__]
    when: [{value: 1, type: ["tensor<i{32,64}[,>]*"]}]
    sync: scalar-read
    device: [1]
    hint: index with a 1-d tensor, which is not read on the host
  # Putting one host number under a mask is a masked fill.
  - symbols: ["{setitem,setitem_,__setitem__,index_put,index_put_,copy_with_setitem*}"]
    when: [{value: 1, type: ["tensor<*xi1[,>]*"]}]
    sync: dynamic-shape
    device: [2]
  - symbols: ["{arange,zeros,ones,empty,rand,randn,eye}"]
    sync: dynamic-shape
    device: [0, 1, 2]
  - symbols: [repeat_interleave]
    unless: [{value: "1..", is: ["*"]}]
    sync: dynamic-shape
    device: [0]
    hint: pass output_size
  - symbols: [repeat_interleave]
    unless: [{value: keyword output_size, is: ["[0-9]*", "#trace.value"]}]
    sync: dynamic-shape
    device: [1, keyword repeats]
    hint: pass output_size
  - symbols: [one_hot]
    unless:
      - {value: 1, is: ["[0-9]*", "#trace.value"]}
      - {value: keyword num_classes, is: ["[0-9]*", "#trace.value"]}
    sync: dynamic-shape
    device: [0]
    hint: pass num_classes

  - symbols:
      - "{,linalg_}{cholesky,inv,solve,lu_factor,pinv,matrix_rank}"
      - "{,linalg_}{eig,eigh,eigvals,eigvalsh,svd,svdvals}"
      - "{inverse,pinverse,linalg_cond,*.linalg.cond,_linalg_check_errors}"
    sync: error-check
    device: [all]
  - symbols: ["{,linalg_}{cholesky,inv,solve,lu_factor,ldl_factor}_ex"]
    when: [{value: keyword check_errors, is: ["true"]}]
    sync: error-check
    device: [all]

  - symbols: ["{arange,iota,zeros,ones,empty,rand,randn,randint}"]
    uses: dynamic-shape
    operands: [all]
  - {symbols: [full], uses: dynamic-shape, operands: [0]}
  - symbols: ["{reshape,view,expand,repeat,narrow,split,topk,slice_prim}"]
    uses: dynamic-shape
    operands: ["1.."]
  - {symbols: [print, python_print], uses: print, operands: [all]}
  - {symbols: [_assert_scalar, _check], uses: assert, operands: [0]}
