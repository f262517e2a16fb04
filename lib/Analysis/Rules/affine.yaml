version: 1
ops:
  - {names: [affine.load, affine.vector_load], sync: scalar-read, device: [0]}
  - {names: [affine.if], uses: branch, operands: [all]}
  - {names: [affine.parallel], uses: loop-bound, operands: [all]}
  - {names: [affine.for], uses: loop-bound, operands: [segment 0, segment 1]}
  - {names: [affine.store], case: host-store, sync: h2d-copy, device: [1]}
