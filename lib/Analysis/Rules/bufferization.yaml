version: 1
ops:
  # It frees its operands without declaring so, and a probe must not read them.
  - {names: [bufferization.dealloc], probe: false}
  - names: [bufferization.materialize_in_destination]
    when: [{value: 1, type: ["memref<*"]}]
    sync: d2h-copy
    device: [0]
    host: [1]
  - names: [bufferization.alloc_tensor]
    uses: dynamic-shape
    operands: [segment 0]
