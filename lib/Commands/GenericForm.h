//===- GenericForm.h - Has another project's tool print its IR --*- C++ -*-===//

#ifndef SONDE_COMMANDS_GENERICFORM_H
#define SONDE_COMMANDS_GENERICFORM_H

#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace sonde::commands {

/// Returns the command that prints a file in generic form: `tool` if that is
/// given, or else the Python package's own. Returns nothing if there is
/// neither.
std::vector<std::string> findConverter(llvm::StringRef tool);

/// Emits an error if the command fails.
mlir::FailureOr<std::string>
convertToGeneric(llvm::ArrayRef<std::string> command,
                 llvm::MemoryBufferRef file, mlir::MLIRContext *context);

} // namespace sonde::commands

#endif // SONDE_COMMANDS_GENERICFORM_H
