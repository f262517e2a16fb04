//===- HostVersion.cpp - Refuses a host with another MLIR -----------------===//
//
// In such a host the plugin brings a second LLVM along, whose constructors
// crash before any entry point is called. So the plugin is linked with
// `-z initfirst`, and this is its first constructor.
//
//===----------------------------------------------------------------------===//

#include "llvm/Config/llvm-config.h"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

__attribute__((constructor(101))) static void checkHostVersion() {
  using GetVersion = void (*)(unsigned *, unsigned *, unsigned *);
  // A host that links LLVM statically may not export this.
  auto getVersion = reinterpret_cast<GetVersion>(
      dlsym(dlopen(nullptr, RTLD_LAZY), "LLVMGetVersion"));
  unsigned major = LLVM_VERSION_MAJOR, minor = LLVM_VERSION_MINOR, patch = 0;
  if (getVersion)
    getVersion(&major, &minor, &patch);
  if (major == LLVM_VERSION_MAJOR && minor == LLVM_VERSION_MINOR)
    return;
  std::fprintf(stderr,
               "error: the Sonde plugin was built for MLIR %s, but this tool "
               "uses MLIR %u.%u.%u; build Sonde with -DMLIR_DIR set to the "
               "tool's MLIR\n",
               LLVM_VERSION_STRING, major, minor, patch);
  std::_Exit(EXIT_FAILURE);
}
