version: 1
ops:
  - names: [scf.forall, scf.parallel]
    when: [{attribute: mapping, is: ["*#gpu.*"]}]
    regions: kernel
    results: device
  - {names: [scf.if, scf.index_switch], uses: branch, operands: [0]}
  - {names: [scf.for], uses: loop-bound, operands: [0, 1, 2]}
  - {names: [scf.condition], uses: loop-bound, operands: [0]}
  - names: [scf.forall, scf.parallel]
    uses: loop-bound
    operands: [segment 0, segment 1, segment 2]
