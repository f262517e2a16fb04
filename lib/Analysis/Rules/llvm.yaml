version: 1
ops:
  # It unpacks an exception, and nothing may stand before it.
  - {names: [llvm.landingpad], probe: false}
  - {names: [llvm.cond_br, llvm.switch], uses: branch, operands: [0]}
  - names: [llvm.call]
    when: [{attribute: callee, is: ["@printf"]}]
    uses: print
    operands: [all]
  # Only a return may follow it.
  - names: [llvm.call]
    when: [{attribute: TailCallKind, is: ["*musttail*"]}]
    probe: false
  - names: [llvm.load, ptr.load]
    unless: [{value: results, type: ["!llvm.{ptr,struct}*", "!ptr.*"]}]
    sync: scalar-read
    device: [0]
  - {names: ["llvm.intr.{memcpy,memcpy.inline,memmove}"], sync: d2h-copy, device: [1], host: [0]}
  - {names: [llvm.atomicrmw, llvm.cmpxchg, "llvm.intr.masked.{load,expandload}"], sync: scalar-read, device: [0]}
  - {names: [llvm.store], when: [{value: 0, type: ["!llvm.{ptr,struct}*"]}], stores: [1]}
