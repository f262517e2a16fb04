version: 1
types:
  - {names: ["tensor<*#sparse_tensor.encoding<*"], data: sparse_tensor.convert}
