version: 1
ops:
  - {names: [tosa.cond_if], regions: branch}
  - {names: [tosa.while_loop], regions: loop}
  # tosa-to-scf reads these conditions with tensor.extract.
  - {names: [tosa.cond_if], sync: branch, device: [0]}
  - {names: [tosa.while_loop], sync: loop-bound, device: [yield 0]}
  - {names: [tosa.dim], results: host}
  - {names: [tosa.variable_read], results: device}
