version: 1
ops:
  - {names: [linalg.generic, linalg.map, linalg.reduce], regions: elementwise}
  # A named op rebuilds its body when it is parsed, which would drop a probe.
  - {names: ["linalg.*"], regions: implicit}
  - names: [linalg.copy]
    when: [{value: 1, type: ["memref<*"]}]
    sync: d2h-copy
    device: [0]
    host: [1]
