//===- Driver.cpp - NVIDIA's driver, loaded when first needed -------------===//

#include "Runtime/Cuda/Driver.h"
#include "Runtime/Failure.h"

#include <dlfcn.h>
#include <utility>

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

static Driver load() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    runtime::fail(std::string("this program runs on an NVIDIA GPU, but the "
                              "driver cannot be loaded: ") +
                  dlerror());
  Driver driver = {};
  Result (*initialize)(unsigned flags);
  Result (*getDevice)(int *device, int ordinal);
  Result (*retainContext)(void **context, int device);
  bind(library, "cuInit", initialize);
  bind(library, "cuDeviceGet", getDevice);
  bind(library, "cuDevicePrimaryCtxRetain", retainContext);
  bind(library, "cuCtxSetCurrent", driver.setContext);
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

  int device = 0;
  void *failure = nullptr;
  const char *action = "use an NVIDIA GPU";
  driver.check(initialize(0), action);
  driver.check(getDevice(&device, 0), action);
  driver.check(retainContext(&driver.context, device), action);
  driver.check(driver.setContext(driver.context), action);
  driver.check(driver.allocatePinned(&failure, sizeof *driver.failure), action);
  driver.failure = new (failure) record::FailureRecord();
  return driver;
}

const Driver &Driver::get() {
  static const Driver driver = load();
  static thread_local bool hasContext = false;
  if (!std::exchange(hasContext, true))
    driver.check(driver.setContext(driver.context), "use an NVIDIA GPU");
  return driver;
}
