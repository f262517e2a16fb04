//===- Driver.cpp - NVIDIA's driver, loaded when first needed -------------===//

#include "Reference/Cuda/Driver.h"
#include "Record/Rank.h"
#include "Runtime/Failure.h"

#include <algorithm>
#include <dlfcn.h>

using namespace sonde;
using namespace sonde::cuda;

void Driver::check(Result result, const char *action) const {
  if (result == 0)
    return;
  if (failure && failure->texts)
    sonde_fail_v1(failure->texts, failure->count, failure->first,
                  failure->second);
  const char *text = nullptr;
  describeError(result, &text);
  runtime::fail(std::string("cannot ") + action + ": " +
                (text ? text : "error " + std::to_string(result)));
}

template <typename Function>
static void bind(void *library, const char *name, Function *&function) {
  function = reinterpret_cast<Function *>(dlsym(library, name));
  if (!function)
    runtime::fail(std::string("NVIDIA's driver is too old: it lacks ") + name);
}

static constexpr const char *kUseGpu = "use an NVIDIA GPU";

static Driver load() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    runtime::fail(std::string("this program runs on an NVIDIA GPU, but the "
                              "driver cannot be loaded: ") +
                  dlerror());
  Driver driver = {};
  Result (*initialize)(unsigned flags);
  Result (*countDevices)(int *count);
  Result (*getDevice)(int *device, int ordinal);
  Result (*retainContext)(void **context, int device);
  bind(library, "cuInit", initialize);
  bind(library, "cuDeviceGetCount", countDevices);
  bind(library, "cuDeviceGet", getDevice);
  bind(library, "cuDevicePrimaryCtxRetain", retainContext);
  bind(library, "cuCtxPushCurrent_v2", driver.pushContext);
  bind(library, "cuCtxPopCurrent_v2", driver.popContext);
  bind(library, "cuModuleLoadDataEx", driver.loadModule);
  bind(library, "cuModuleGetFunction", driver.getFunction);
  bind(library, "cuModuleGetGlobal_v2", driver.getGlobal);
  bind(library, "cuLaunchKernel", driver.launch);
  bind(library, "cuMemAlloc_v2", driver.allocate);
  bind(library, "cuMemFree_v2", driver.release);
  bind(library, "cuMemAllocHost_v2", driver.allocatePinned);
  bind(library, "cuMemcpyAsync", driver.copy);
  bind(library, "cuMemsetD16Async", driver.fill16);
  bind(library, "cuMemsetD32Async", driver.fill32);
  bind(library, "cuStreamSynchronize", driver.synchronize);
  bind(library, "cuGetErrorString", driver.describeError);

  int count = 0, device = 0;
  driver.check(initialize(0), kUseGpu);
  driver.check(countDevices(&count), kUseGpu);
  // A launcher may show each rank only its own device, or have ranks share one.
  unsigned ordinal = record::Rank::get().localIndex % std::max(count, 1);
  driver.check(getDevice(&device, static_cast<int>(ordinal)), kUseGpu);
  driver.check(retainContext(&driver.context, device), kUseGpu);

  void *failure = nullptr, *popped = nullptr;
  driver.check(driver.pushContext(driver.context), kUseGpu);
  driver.check(driver.allocatePinned(&failure, sizeof *driver.failure),
               kUseGpu);
  driver.check(driver.popContext(&popped), kUseGpu);
  driver.failure = new (failure) kernels::FailureRecord();
  return driver;
}

static const Driver &getDriver() {
  static const Driver driver = load();
  return driver;
}

DriverScope::DriverScope() : driver(getDriver()) {
  driver.check(driver.pushContext(driver.context), kUseGpu);
}

DriverScope::~DriverScope() {
  void *popped = nullptr;
  driver.check(driver.popContext(&popped), kUseGpu);
}
