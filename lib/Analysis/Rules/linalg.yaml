version: 1
ops:
  - {names: [linalg.generic, linalg.map, linalg.reduce], regions: elementwise}
  # A named op rebuilds its body when it is parsed, which would drop a probe.
  - {names: ["linalg.*"], regions: implicit}
