version: 1
ops:
  - {names: ["ml_program.global_{load,store}*"], global: global}
