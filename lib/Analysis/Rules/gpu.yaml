version: 1
types:
  # 1 and 3 are global and shared memory to both NVVM and AMDGPU.
  - names:
      - "memref<*#{gpu.address_space,amdgpu.address_space,nvvm.memory_space,spirv.storage_class}<*"
      - "memref<*, [13]{, : i32, : index}>"
      - "!llvm.ptr<[13]>"
      - "{memref<*,!ptr.ptr<}#llvm.address_space<[13]>>"
      - "!gpu.async.token"
    holds: device
ops:
  - {names: [gpu.launch], regions: kernel, results: device}
  - {names: [gpu.module, gpu.func, spirv.module], regions: kernel}
  - {names: ["{func,llvm}.func"], when: [{attribute: gpu.kernel}], regions: kernel}
  - {names: ["{func,llvm}.func"], when: [{attribute: nvvm.kernel}], regions: kernel}
  - {names: ["{func,llvm}.func"], when: [{attribute: rocdl.kernel}], regions: kernel}
  - {names: [func.func], when: [{attribute: spirv.entry_point_abi}], regions: kernel}
  - names: [gpu.alloc]
    when: [{attribute: hostShared}]
    case: shared-memory
    results: device
  # It is the host's, until a kernel writes it.
  - {names: [gpu.alloc], when: [{attribute: hostShared}], follows: [results]}
  - names: [gpu.alloc, gpu.launch_func, gpu.memcpy, gpu.memset]
    unless: [{attribute: hostShared}]
    results: device

  # An op without a token blocks. The operands follow the tokens it waits for.
  - names: [gpu.wait]
    unless: [{value: results, type: ["!gpu.async.token"]}]
    sync: wait
  - names: [gpu.memcpy]
    unless: [{value: results, type: ["!gpu.async.token"]}]
    sync: d2h-copy
    device: [-1]
    host: [-2]
  - names: [gpu.memcpy]
    unless: [{value: results, type: ["!gpu.async.token"]}]
    sync: h2d-copy
    device: [-2]
    host: [-1]

  - names: ["gpu.{launch,launch_func,alloc,dealloc,memset,memcpy}"]
    unless: [{value: results, type: ["!gpu.async.token"]}]
    case: blocking-launch
    sync: wait
    hint: run gpu-async-region, which gives these ops tokens
  - names: [gpu.memcpy]
    case: pageable-copy
    sync: d2h-copy
    device: [-1]
    host: [-2]
    hint: register the host buffer, so that the copy does not block
  - names: [gpu.memcpy]
    case: pageable-copy
    sync: h2d-copy
    device: [-2]
    host: [-1]
    hint: register the host buffer, so that the copy does not block

  - names: [gpu.launch, gpu.launch_func]
    uses: dynamic-shape
    operands: [segment 1, segment 2, segment 3, segment 4, segment 5, segment 6]
  - {names: [gpu.alloc], uses: dynamic-shape, operands: [segment 1]}
