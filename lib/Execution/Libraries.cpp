//===- Libraries.cpp - Loads the libraries that a program calls -----------===//

#include "Execution/Libraries.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;

static LogicalResult checkExternals(ModuleOp module) {
  bool isLinked = true;
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (!function.isExternal() ||
        llvm::sys::DynamicLibrary::SearchForAddressOfSymbol(
            function.getName().str()) ||
        SymbolTable::symbolKnownUseEmpty(function, module))
      continue;
    emitError(function.getLoc()) << "no library defines '" << function.getName()
                                 << "'; name one with --shared-libs";
    isLinked = false;
  }
  return success(isLinked);
}

FailureOr<std::vector<std::string>>
sonde::loadLibraries(ModuleOp module, ArrayRef<std::string> libraries) {
  using llvm::sys::DynamicLibrary;
  DynamicLibrary::LoadLibraryPermanently(nullptr);
  std::vector<std::string> paths;
  // MLIR's own hold `printMemrefF32` and its like. Most programs need neither.
  for (const char *path : {SONDE_RUNNER_UTILS, SONDE_C_RUNNER_UTILS})
    if (!DynamicLibrary::LoadLibraryPermanently(path))
      paths.emplace_back(path);
  for (const std::string &library : libraries) {
    paths.push_back(StringRef(library).contains('/') ||
                            !llvm::sys::fs::exists(library)
                        ? library
                        : "./" + library);
    if (std::string reason;
        DynamicLibrary::LoadLibraryPermanently(paths.back().c_str(), &reason))
      return emitError(UnknownLoc::get(module.getContext()))
             << "cannot load '" << library << "': " << reason;
  }
  if (failed(checkExternals(module)))
    return failure();
  return paths;
}
