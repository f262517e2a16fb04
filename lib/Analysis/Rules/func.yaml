version: 1
# The rules below report the calls of the first, and of the helpers that call the second.
functions: ["printMemref*", "sonde_hit_*"]
ops:
  # printF32 and its like, from MLIR's runner utilities.
  - names: [func.call]
    when: [{attribute: callee, is: ["@print", "@printf", "@print[FIUB][0-9F]*"]}]
    uses: print
    operands: [all]
  - names: [func.call, llvm.call]
    when: [{attribute: callee, is: ["@printMemref*"]}]
    sync: print
    device: [all]
  # What trace-lower-debug leaves.
  - names: [func.func]
    when: [{attribute: sym_name, is: ["sonde_probe_*"]}]
    probe: false
  - names: [func.call, llvm.call]
    when: [{attribute: callee, is: ["@sonde_probe_*"]}]
    probe: false
    sync: callback
    device: [all]
    hint: lower the probes with to=results, which keeps the data on the device
