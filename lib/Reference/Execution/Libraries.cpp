//===- Libraries.cpp - Loads the libraries that a program calls -----------===//

#include "Reference/Execution/Libraries.h"
#include "Reference/Execution/Linker.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace sonde::execution;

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
sonde::execution::loadLibraries(ModuleOp module,
                                ArrayRef<std::string> libraries) {
  using llvm::sys::DynamicLibrary;
  DynamicLibrary::LoadLibraryPermanently(nullptr);
  std::vector<std::string> paths;
  // MLIR's own hold `printMemrefF32` and its like. Most programs need neither.
  for (StringRef original : {SONDE_RUNNER_UTILS, SONDE_C_RUNNER_UTILS}) {
    // The Python package has copies.
    std::string path = findLibrary(llvm::sys::path::filename(original));
    if (!llvm::sys::fs::exists(path))
      path = original;
    if (!DynamicLibrary::LoadLibraryPermanently(path.c_str()))
      paths.push_back(path);
  }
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
