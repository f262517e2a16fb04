# What only torch-mlir has. pytorch.yaml has the ops themselves.
version: 1
dialects: [torch, torch_c, tm_tensor]
types:
  - {names: ["!torch.vtensor<*"], data: torch_c.to_builtin_tensor}
  - {names: ["!torch.vtensor*", "!torch.tensor*"], holds: tensor}
  - names: ["!torch.{list,tuple,optional}<*tensor*"]
    holds: tensor
  - names:
      - "!torch.{int,float,bool,number,none,str,Device}"
      - "!torch.{list,optional}<{int,float,bool}>"
    holds: scalar
ops:
  - names: ["torch.constant.*", "torch.{vtensor,tensor}.literal"]
    probe: false
  - names:
      - "torch.prim.{List,Tuple}{Construct,Unpack}"
      - "torch.{symbolic_int,bind_symbolic_shape}"
    probe: false
  - names: [torch.runtime.assert, "torch.aten._assert_{scalar,tensor_metadata}"]
    probe: false
  - {names: [torch.prim.If], regions: branch, uses: branch, operands: [0]}
  - {names: [torch.prim.Loop], regions: loop, uses: loop-bound, operands: [0, 1]}
  - {names: [torch.prim.Loop.condition], uses: loop-bound, operands: [0]}

  - names:
      - torch.aten.is_nonzero
      - "torch.aten.{Int,Float,Bool}.Tensor"
      - "torch.aten.{Int,Float,Scalar}Implicit"
    sync: scalar-read
    device: [all]
  - {names: [torch.aten._shape_as_tensor], results: host}
  - {names: [torch.prim.Print], sync: print, device: [all]}
  - {names: [torch.prim.Print], uses: print, operands: [all]}
  - names: [torch.runtime.assert, torch.aten._assert_scalar]
    uses: assert
    operands: [0]

  - {names: [torch.aten.cpu, torch.prim.tolist], results: host}
  - {names: [torch.aten.cuda], results: device}
  - names: ["torch.aten.to.*", torch.aten._to_copy]
    when: [{value: all, type: ["!torch.Device"], attribute: value, is: [cpu]}]
    results: host
  - names: ["torch.aten.*"]
    when:
      - value: all
        type: ["!torch.Device"]
        attribute: value
        is: ["{cuda,xpu,hip,mps,xla}*"]
    results: device
  - {names: [torch.aten.to.other, torch.aten.type_as], follows: [1]}
  - {names: ["torch.aten.{copy,copy_}"], follows: [0]}

  # The exporter stores a model's parameters as resources, and they move to the
  # device with it. Integer literals are more often axes and sizes.
  - names: ["torch.{vtensor,tensor}.literal"]
    when:
      - {value: results, type: ["*f{16,32,64}>"]}
      - {attribute: value, is: ["dense_resource*"]}
    results: device
  - names: ["torch.aten.{arange*,zeros,ones,full,empty.*,rand*,eye*,linspace}"]
    case: torch-factories
    results: device

  - names: ["torch.aten.{cpu,cuda,type_as}", torch.prim.tolist]
    sync: d2h-copy
    device: [0]
    host: [results]
  - names: ["torch.aten.{cpu,cuda,type_as}", torch.prim.tolist]
    sync: h2d-copy
    device: [results]
    host: [0]
  - names: [torch.aten.to.other]
    unless: [{value: 2, attribute: value, is: ["true"]}] # non_blocking
    sync: d2h-copy
    device: [0]
    host: [results]
  - names: [torch.aten.to.other]
    unless: [{value: 2, attribute: value, is: ["true"]}] # non_blocking
    sync: h2d-copy
    device: [results]
    host: [0]
  - names: ["torch.aten.to.{device,prim_Device}"]
    unless: [{value: 3, attribute: value, is: ["true"]}] # non_blocking
    sync: d2h-copy
    device: [0]
    host: [results]
  - names: ["torch.aten.to.{device,prim_Device}"]
    unless: [{value: 3, attribute: value, is: ["true"]}] # non_blocking
    sync: h2d-copy
    device: [results]
    host: [0]
  - names: ["torch.aten.{to.dtype_layout,_to_copy}"]
    unless: [{value: 5, attribute: value, is: ["true"]}] # non_blocking
    sync: d2h-copy
    device: [0]
    host: [results]
  - names: ["torch.aten.{to.dtype_layout,_to_copy}"]
    unless: [{value: 5, attribute: value, is: ["true"]}] # non_blocking
    sync: h2d-copy
    device: [results]
    host: [0]
  # Only a tensor that was put on the CPU is sure to be there.
  - names: ["torch.aten.{copy,copy_}"]
    when: [{value: 0, defined-by: ["torch.aten.{cpu,to.*,_to_copy}"]}]
    unless: [{value: 2, attribute: value, is: ["true"]}]
    sync: d2h-copy
    device: [1]
    host: [0]
  - names: ["torch.aten.{copy,copy_}"]
    when: [{value: 1, defined-by: ["torch.aten.{cpu,to.*,_to_copy}"]}]
    unless: [{value: 2, attribute: value, is: ["true"]}]
    sync: h2d-copy
    device: [0]
    host: [1]

  - {names: [torch.torchvision.nms], sync: dynamic-shape, device: [all]}
  - names: [torch.operator]
    when: [{attribute: name, is: ["torch.onnx.{NonZero,Unique,Compress,NonMaxSuppression}"]}]
    sync: dynamic-shape
    device: [all]
  - names: [torch.operator]
    when: [{attribute: name, is: [torch.aten.is_nonzero]}]
    sync: scalar-read
    device: [all]

  - names: ["torch.aten.{arange*,zeros,ones,empty.*,rand,randn,eye*}"]
    uses: dynamic-shape
    operands: [all]
  - {names: [torch.aten.full], uses: dynamic-shape, operands: [0]}
  - names:
      - "torch.aten.{view,reshape,expand,repeat,narrow,topk,slice.Tensor}"
      - "torch.aten.{new_zeros,new_ones,new_empty,broadcast_to,split*}"
    uses: dynamic-shape
    operands: ["1.."]
