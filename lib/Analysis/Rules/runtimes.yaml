# The functions of CUDA, HIP and MLIR's wrappers, and the calls of them that block.
version: 1
functions:
  - "mgpu*"
  - "{cuda,hip,cu}*Async{,_*}"
  - "{cuda,hip,hipModule,cu}Launch*"
  - "{cuda,hip}{Malloc,Memcpy,Memset}{,_ptds,_spt}"
  - "{cu,hip}Mem{cpyDtoD,setD8,setD16,setD32}{,_v2}{,_ptds}"
  - "{,_mlir_memref_to_llvm_}free"
ops:
  - names: ["{func,llvm}.call", llvm.invoke, emitc.call, emitc.call_opaque]
    when:
      - attribute: callee
        is:
          - "{@,}{cuda,hip}{Device,Thread,Stream,Event}Synchronize{,_ptsz,_spt}"
          - "{@,}{cu,hip}CtxSynchronize{,_v2}"
          - "{@,}{cu,mgpu}{Stream,Event}Synchronize{,_ptsz}"
    sync: wait
  # The fourth argument is the direction: 0 on the host, 1 up and 3 on the device.
  - names: ["{func,llvm}.call", llvm.invoke, emitc.call, emitc.call_opaque]
    when:
      - {attribute: callee, is: ["{@,}{cuda,hip}Memcpy{,_ptds,_spt}"]}
      - {value: 3, attribute: value, is: ["1"]}
    sync: h2d-copy
  - names: ["{func,llvm}.call", llvm.invoke, emitc.call, emitc.call_opaque]
    when: [{attribute: callee, is: ["{@,}{cuda,hip}Memcpy{,_ptds,_spt}"]}]
    unless: [{value: 3, attribute: value, is: ["[013]"]}]
    sync: d2h-copy
  - names: ["{func,llvm}.call", llvm.invoke, emitc.call, emitc.call_opaque]
    when:
      - attribute: callee
        is: ["{@,}{cuda,hip}MemcpyToSymbol{,_ptds,_spt}", "{@,}{cu,hip}MemcpyHto[AD]{,_v2}{,_ptds}"]
    sync: h2d-copy
  - names: ["{func,llvm}.call", llvm.invoke, emitc.call, emitc.call_opaque]
    when:
      - attribute: callee
        is:
          - "{@,}{cuda,hip}Memcpy{2D,3D,FromSymbol,WithStream}{,_ptds,_spt}"
          - "{@,}{cu,hip}Memcpy[AD]toH{,_v2}{,_ptds}"
          - "{@,}cuMemcpy{,2D,3D,2DUnaligned}{,_v2}{,_ptds}"
    sync: d2h-copy
  - names: ["{func,llvm}.call", llvm.invoke, emitc.call, emitc.call_opaque]
    when: [{attribute: callee, is: ["{@,}{cuda,hip}Free{,Host}", "{@,}cuMemFree{,_v2,Host}"]}]
    sync: wait
    hint: keep the memory for the next step, or free it on a stream
  # What `gpu.dealloc` becomes.
  - names: ["{func,llvm}.call", llvm.invoke, emitc.call, emitc.call_opaque]
    when: [{attribute: callee, is: ["{@,}mgpuMemFree"]}]
    case: blocking-launch
    sync: wait
  - names: ["{func,llvm}.call"]
    when: [{attribute: callee, is: ["@mgpuMemAlloc"]}]
    unless: [{value: 2, attribute: value, is: ["1", "true"]}]
    results: device
