version: 1
ops:
  - {names: [tensor.extract], sync: scalar-read, device: [0]}
  - {names: [tensor.reshape], sync: dynamic-shape, device: [1]}
  - {names: [tensor.insert], case: host-store, sync: h2d-copy, device: [1]}
  - {names: [tensor.generate, tensor.pad], regions: elementwise}
  - names: [tensor.empty, tensor.generate]
    uses: dynamic-shape
    operands: [all]
  - names: [tensor.splat, tensor.pad, tensor.expand_shape, tensor.reshape]
    uses: dynamic-shape
    operands: ["1.."]
  - {names: [tensor.extract_slice], uses: dynamic-shape, operands: [segment 2]}
  - {names: [tensor.insert_slice], uses: dynamic-shape, operands: [segment 3]}
  - {names: [tensor.dim, tensor.rank], follows: [results]}
