//===- Wrappers.cpp - What MLIR's GPU dialect calls -----------------------===//
//
// The names and parameters are those of upstream's CUDA runtime wrappers. Here
// all streams are one, so an event has nothing to order.
//
//===----------------------------------------------------------------------===//

#include "Reference/Cuda/Device.h"
#include "Reference/Cuda/Driver.h"
#include "Runtime/Failure.h"

using sonde::cuda::Device;
using sonde::cuda::DriverScope;

extern "C" {

SONDE_API Device::Module *mgpuModuleLoadJIT(const char *ptx, int /*optLevel*/) {
  return Device::get().addModule(ptx);
}

SONDE_API void mgpuModuleUnload(Device::Module *) {}

SONDE_API void *mgpuModuleGetFunction(Device::Module *module,
                                      const char *name) {
  return Device::get().getFunction(*module, name);
}

SONDE_API void mgpuLaunchKernel(void *function, intptr_t gridX, intptr_t gridY,
                                intptr_t gridZ, intptr_t blockX,
                                intptr_t blockY, intptr_t blockZ,
                                int32_t sharedBytes, void *, void **parameters,
                                void **extra) {
  DriverScope driver;
  ++Device::get().traffic.launches;
  driver->check(driver->launch(function, gridX, gridY, gridZ, blockX, blockY,
                               blockZ, sharedBytes, nullptr, parameters, extra),
                "launch a kernel");
}

SONDE_API void *mgpuMemAlloc(uint64_t bytes, void *, bool isHostShared) {
  if (isHostShared)
    sonde::runtime::fail("'gpu.alloc host_shared' is not supported");
  return Device::get().allocate(bytes);
}

SONDE_API void mgpuMemFree(void *address, void *) {
  Device::get().release(address);
}

SONDE_API void mgpuMemcpy(void *to, void *from, size_t bytes, void *) {
  Device::get().copy(to, from, bytes);
}

SONDE_API void mgpuMemset16(void *to, unsigned short value, size_t count,
                            void *) {
  DriverScope driver;
  driver->check(driver->fill16(to, value, count, nullptr), "fill memory");
}

SONDE_API void mgpuMemset32(void *to, unsigned value, size_t count, void *) {
  DriverScope driver;
  driver->check(driver->fill32(to, value, count, nullptr), "fill memory");
}

SONDE_API void *mgpuStreamCreate() { return nullptr; }
SONDE_API void mgpuStreamDestroy(void *) {}
SONDE_API void mgpuStreamSynchronize(void *) { Device::get().synchronize(); }
SONDE_API void mgpuStreamWaitEvent(void *, void *) {}

SONDE_API void *mgpuEventCreate() { return nullptr; }
SONDE_API void mgpuEventDestroy(void *) {}
SONDE_API void mgpuEventRecord(void *, void *) {}
SONDE_API void mgpuEventSynchronize(void *) { Device::get().synchronize(); }

/// The entry point that `kernels::kUploadGlobalSymbol` names.
SONDE_API void *sonde_upload_global_v1(const void *global, int64_t bytes) {
  return Device::get().uploadOnce(global, bytes);
}

} // extern "C"
