version: 1
types:
  - {names: ["tensor<*#sparse_tensor.encoding<*"], data: sparse_tensor.convert}
ops:
  - {names: [sparse_tensor.print, sparse_tensor.out], sync: print, device: [0]}
  - {names: [sparse_tensor.number_of_entries], sync: scalar-read, device: [0]}
