version: 1
ops:
  - {names: [cf.assert], probe: false, uses: assert, operands: [0]}
  - {names: [cf.cond_br, cf.switch], uses: branch, operands: [0]}
