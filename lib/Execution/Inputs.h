//===- Inputs.h - Finds a value for each argument ---------------*- C++ -*-===//

#ifndef SONDE_EXECUTION_INPUTS_H
#define SONDE_EXECUTION_INPUTS_H

#include "Execution/Entry.h"

namespace sonde {

struct InputOptions {
  /// Each is `[NAME=]SOURCE`, as docs/running.md describes.
  std::vector<std::string> sources;
  /// Whether an argument with no source gets random values.
  bool fillsRandomly = false;
  int64_t seed = 0;
};

/// Returns an array of the right type for each of `arguments`, or emits an
/// error for each that has none.
mlir::FailureOr<std::vector<record::Array>>
loadInputs(llvm::ArrayRef<Port> arguments, const InputOptions &options,
           mlir::MLIRContext *context);

} // namespace sonde

#endif // SONDE_EXECUTION_INPUTS_H
