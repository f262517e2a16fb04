version: 1
ops:
  - {names: ["shape.cstr_*"], role: check}
  - {names: [shape.shape_of], results: host}
