//===- StoredHeaders.h - Reads the headers of a run folder ------*- C++ -*-===//
//
// The passes build with MLIR alone, so they do not link the reader of whole
// runs. docs/run-folder.md defines the format.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_DIALECT_TRACE_TRANSFORMS_STOREDHEADERS_H
#define SONDE_DIALECT_TRACE_TRANSFORMS_STOREDHEADERS_H

#include "mlir/IR/MLIRContext.h"

#include <optional>
#include <string>
#include <vector>

namespace sonde::trace {

struct StoredProbe {
  std::string name, op, file;
  uint64_t line = 0, module = 0;
  std::vector<std::string> valueTypes;
  /// That of the last hit that had one.
  std::optional<std::string> header;
  uint64_t headerHit = 0;
};

/// Emits an error if the folder is damaged, and a warning if its run is
/// incomplete.
mlir::FailureOr<std::vector<StoredProbe>>
readStoredHeaders(llvm::StringRef folder, mlir::MLIRContext *context);

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_TRANSFORMS_STOREDHEADERS_H
