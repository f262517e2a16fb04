# A recorded run of PyTorch: Python's calls, with their ATen kernels inside.
# These add to pytorch.yaml and trace.yaml, which have what Thunder also prints.
version: 1
ops:
  # A device that came from a tensor is recorded as that tensor.
  - symbols: ["torch.*"]
    when: [{value: keyword device, type: ["tensor<*", "!trace.any"]}]
    follows: [keyword device]
  - {symbols: [torch.Tensor.copy_, aten.copy_], follows: [0]}

  # A read is named for the statement whose condition it is in.
  - symbols: ["{item,__bool__,__int__,__index__,__float__,__contains__,equal,allclose}"]
    when: [{attribute: statement, is: [while, for]}]
    sync: loop-bound
    device: [all]
  - symbols: ["{item,__bool__,__int__,__index__,__float__,__contains__,equal,allclose}"]
    when: [{attribute: statement, is: [assert]}]
    sync: assert
    device: [all]
  - symbols: ["{item,__int__,__index__,__float__,__contains__,equal,allclose}"]
    when: [{attribute: statement, is: [if]}]
    sync: branch
    device: [all]
  - {symbols: [__index__, __complex__], sync: scalar-read, device: [0]}
  - {symbols: [__repr__, __format__], sync: print, device: [0]}
  - {symbols: [__array__, __reduce_ex__], sync: d2h-copy, device: [all]}

  - symbols: ["torch.{tensor,as_tensor,asarray}"]
    unless: [{value: 0, is: ["#trace.value"]}]
    sync: scalar-read
    device: [0]
    hint: use torch.stack
  - symbols: ["torch.{tensor,as_tensor,asarray}"]
    unless: [{value: 0, is: ["#trace.value"]}, {value: keyword device, is: ["*"]}]
    when: [{value: 0, type: ["tensor<*"]}]
    results: host
  - symbols: ["torch.{tensor,as_tensor,asarray}"]
    when: [{value: keyword device, is: [cuda, "#trace.value"]}]
    unless: [{value: 0, type: ["tensor<*"]}, {value: results, type: ["tensor<{,*x}0x*"]}]
    sync: h2d-copy
    device: [results]
    hint: use torch.full or torch.arange, or make the tensor once and keep it
  - symbols: [torch.Tensor.new_tensor]
    unless: [{value: 1, type: ["tensor<*"]}, {value: results, type: ["tensor<{,*x}0x*"]}]
    sync: h2d-copy
    device: [results]
    hint: use new_full, or make the tensor once and keep it
  - symbols: ["torch.{tensor,as_tensor,asarray,Tensor.type}", aten._to_copy]
    unless: [{value: keyword non_blocking, is: ["true"]}]
    sync: h2d-copy
    device: [results]
    host: [0]
  - symbols: ["torch.{tensor,as_tensor,asarray,Tensor.type}", aten._to_copy]
    unless: [{value: keyword non_blocking, is: ["true"]}]
    sync: d2h-copy
    device: [0]
    host: [results]

  # A step of backward takes its forward call's result, and then its operands.
  - {symbols: ["autograd.{View,ToCopy}Backward0"], sync: h2d-copy, device: [1], host: [0]}
  # These look for zeros, except while they are being recorded.
  - symbols: ["autograd.{ProdBackward[01],CumprodBackward0}"]
    sync: scalar-read
    device: [all]
    hint: sum the logarithms, if the factors are positive
  - {symbols: [autograd.MaskedFillBackward1], sync: dynamic-shape, device: [all]}
  - {symbols: [aten.masked_scatter_backward], sync: dynamic-shape, device: [1]}
