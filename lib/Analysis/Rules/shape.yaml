version: 1
ops:
  - {names: ["shape.cstr_*"], probe: false}
  - {names: [shape.shape_of], results: host}
  - {names: [shape.value_as_shape], sync: dynamic-shape, device: [0], results: host}
