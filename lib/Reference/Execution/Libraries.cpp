//===- Libraries.cpp - Loads the libraries that a program calls -----------===//

#include "Reference/Execution/Libraries.h"
#include "Reference/Execution/Linker.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace sonde::execution;

static LogicalResult checkExternals(ModuleOp module,
                                    ArrayRef<StringRef> given) {
  bool isLinked = true;
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (!function.isExternal() ||
        llvm::any_of(given,
                     [&](StringRef start) {
                       return function.getName().starts_with(start);
                     }) ||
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

std::string sonde::execution::findMlirLibrary(StringRef name) {
  StringRef original = SONDE_RUNNER_UTILS;
  StringRef ending = original.rsplit("mlir_runner_utils").second;
  std::string file = ("lib" + name + ending).str();
  // The Python package has copies.
  std::string copy = findLibrary(file);
  return llvm::sys::fs::exists(copy)
             ? copy
             : (llvm::sys::path::parent_path(original) + "/" + file).str();
}

FailureOr<std::vector<std::string>>
sonde::execution::loadLibraries(ModuleOp module,
                                ArrayRef<std::string> libraries,
                                ArrayRef<StringRef> given) {
  using llvm::sys::DynamicLibrary;
  DynamicLibrary::LoadLibraryPermanently(nullptr);
  std::vector<std::string> paths;
  // MLIR's own hold `printMemrefF32` and its like. Most programs need neither.
  for (StringRef name : {"mlir_runner_utils", "mlir_c_runner_utils"}) {
    std::string path = findMlirLibrary(name);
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
  if (failed(checkExternals(module, given)))
    return failure();
  return paths;
}
