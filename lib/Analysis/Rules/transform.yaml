version: 1
ops:
  # These describe programs and passes. Nothing in them runs with the program.
  - {names: ["{transform,pdl,pdl_interp,irdl}.*"], probe: false}
