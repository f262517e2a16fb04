# A recorded run of PyTorch: Python's calls, with their ATen kernels inside.
# These add to trace.yaml, which has the names that Thunder also prints.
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

  - symbols: [aten.index]
    when: [{value: 1, type: ["tensor<*x{i1,ui8}[,>]*"]}]
    sync: dynamic-shape
    device: [1]
  # Putting one host number under a mask is a masked fill.
  - symbols: ["aten.{index_put,index_put_,_index_put_impl_}"]
    when: [{value: 1, type: ["tensor<*x{i1,ui8}[,>]*"]}]
    sync: dynamic-shape
    device: [2]
  - symbols: ["aten.{index,index_put,index_put_,_index_put_impl_}"]
    sync: h2d-copy
    device: [0]
    some-host: [1]
    hint: index with a slice, or with a tensor that is on the device
  - symbols: ["aten.{index_put,index_put_,_index_put_impl_}"]
    unless: [{value: 1, type: ["tensor<*x{i1,ui8}[,>]*"]}]
    sync: h2d-copy
    device: [0]
    host: [2]
    hint: use index_fill_ or scatter_, which take a number

  # These kernels read on the host, below what a recording can see.
  - symbols: ["aten.masked_fill{,_}"]
    sync: scalar-read
    device: [2]
    hint: use torch.where
  - {symbols: ["aten.index_fill{,_}"], sync: scalar-read, device: [3]}
  - {symbols: [aten.fill_], sync: scalar-read, device: [1], host: [0]}
  - {symbols: ["aten.{linspace,logspace}"], sync: scalar-read, device: [0, 1]}
  - {symbols: [aten._nested_tensor_from_mask_left_aligned], sync: scalar-read, device: [1]}
  - symbols: [aten.histc]
    unless: [{value: "2..", is: ["*[1-9]*"]}]
    sync: scalar-read
    device: [0]
    hint: pass min and max
  - symbols: [aten.normal]
    sync: error-check
    device: [1]
    hint: scale and shift the result of torch.randn_like
  - symbols: ["aten.{_linalg_svd,_linalg_eigh,_linalg_eigvals,linalg_lstsq}"]
    sync: error-check
    device: [0]
  - {symbols: [aten.linalg_matrix_exp], sync: d2h-copy, device: [0]}
  - symbols: ["aten.{_unique,_to_sparse,_to_sparse_csr,_to_sparse_csc,_coalesce}"]
    sync: dynamic-shape
    device: [0]
  - symbols: ["torch.{,nn.functional.}ctc_loss"]
    sync: d2h-copy
    device: [2, 3]
    hint: keep the lengths on the host

  # A step of backward takes its forward call's result, and then its operands.
  - {symbols: ["autograd.{View,ToCopy}Backward0"], sync: h2d-copy, device: [1], host: [0]}
  # These look for zeros, except while they are being recorded.
  - symbols: ["autograd.{ProdBackward[01],CumprodBackward0}"]
    sync: scalar-read
    device: [all]
    hint: sum the logarithms, if the factors are positive
  - {symbols: [autograd.MaskedFillBackward1], sync: dynamic-shape, device: [all]}
  - {symbols: [aten.masked_scatter_backward], sync: dynamic-shape, device: [1]}
