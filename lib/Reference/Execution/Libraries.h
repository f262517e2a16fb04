//===- Libraries.h - Loads the libraries that a program calls ---*- C++ -*-===//

#ifndef SONDE_REFERENCE_EXECUTION_LIBRARIES_H
#define SONDE_REFERENCE_EXECUTION_LIBRARIES_H

#include "mlir/IR/BuiltinOps.h"

namespace sonde::execution {

/// Returns the path of one of MLIR's libraries, such as `mlir_async_runtime`.
std::string findMlirLibrary(llvm::StringRef name);

/// Loads `libraries` and MLIR's runner utilities into this process, and returns
/// their paths. Says where the program calls what none of them defines, which a
/// linker would not. The caller defines the functions that start with one of
/// `given`.
mlir::FailureOr<std::vector<std::string>>
loadLibraries(mlir::ModuleOp module, llvm::ArrayRef<std::string> libraries,
              llvm::ArrayRef<llvm::StringRef> given = {});

} // namespace sonde::execution

#endif // SONDE_REFERENCE_EXECUTION_LIBRARIES_H
