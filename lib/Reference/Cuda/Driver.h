//===- Driver.h - NVIDIA's driver, loaded when first needed -----*- C++ -*-===//
//
// These few declarations stand in for `cuda.h`, so that Sonde builds, and its
// programs start, on a machine with no CUDA.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_REFERENCE_CUDA_DRIVER_H
#define SONDE_REFERENCE_CUDA_DRIVER_H

#include "Reference/Kernels/Abi.h"

#include <cstddef>

namespace sonde::cuda {

/// A `CUresult`. Handles and device addresses are pointers, and a null stream
/// is the default one.
using Result = int;
inline constexpr Result kOutOfMemory = 2;

struct Driver {
  /// Ends the process with a message unless `result` is success.
  void check(Result result, const char *action) const;

  Result (*pushContext)(void *context);
  Result (*popContext)(void **context);
  Result (*loadModule)(void **module, const void *ptx, unsigned numOptions,
                       int *options, void **values);
  Result (*getFunction)(void **function, void *module, const char *name);
  Result (*getGlobal)(void **address, size_t *bytes, void *module,
                      const char *name);
  Result (*launch)(void *function, unsigned, unsigned, unsigned, unsigned,
                   unsigned, unsigned, unsigned sharedBytes, void *stream,
                   void **parameters, void **extra);
  Result (*allocate)(void **address, size_t bytes);
  Result (*release)(void *address);
  Result (*allocatePinned)(void **address, size_t bytes);
  Result (*copy)(void *to, const void *from, size_t bytes, void *stream);
  Result (*fill16)(void *to, unsigned short value, size_t count, void *stream);
  Result (*fill32)(void *to, unsigned value, size_t count, void *stream);
  Result (*synchronize)(void *stream);
  Result (*describeError)(Result result, const char **text);

  void *context;
  /// In memory that kernels can write, and that outlives their failure.
  kernels::FailureRecord *failure;
};

/// The driver, with the context of this rank's device current for as long as
/// this lives. The caller's context is current again afterwards.
class DriverScope {
public:
  /// Ends the process with a message if there is no driver or no device.
  DriverScope();
  DriverScope(const DriverScope &) = delete;
  ~DriverScope();

  const Driver *operator->() const { return &driver; }

private:
  const Driver &driver;
};

} // namespace sonde::cuda

#endif // SONDE_REFERENCE_CUDA_DRIVER_H
