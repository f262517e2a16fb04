version: 1
ops:
  - names: [memref.load, memref.generic_atomic_rmw]
    unless: [{value: results, type: ["{memref,tensor}<*"]}]
    sync: scalar-read
    device: [0]
  - {names: [memref.atomic_rmw], sync: scalar-read, device: [1]}
  - {names: [memref.copy], sync: d2h-copy, device: [0], host: [1]}
  - {names: [memref.reshape], sync: dynamic-shape, device: [1]}
  - {names: [memref.store], case: host-store, sync: h2d-copy, device: [1]}
  - names: [memref.copy]
    case: host-store
    sync: h2d-copy
    device: [1]
    host: [0]
  - {names: [memref.alloc, memref.alloca], uses: dynamic-shape, operands: [all]}
  - {names: [memref.realloc], uses: dynamic-shape, operands: [1]}
  - {names: [memref.view], uses: dynamic-shape, operands: ["2.."]}
  - names: [memref.subview, memref.reinterpret_cast]
    uses: dynamic-shape
    operands: [segment 2]
  - {names: [memref.expand_shape], uses: dynamic-shape, operands: ["1.."]}
  - {names: [memref.dim, memref.rank], follows: [results]}
  - {names: [memref.store], when: [{value: 0, type: ["{memref,tensor}<*"]}], stores: [1]}
  - {names: [memref.get_global], global: name}
