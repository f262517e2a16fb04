version: 1
ops:
  - {names: ["shape.cstr_*"], probe: false}
  - {names: [shape.shape_of], results: host}
