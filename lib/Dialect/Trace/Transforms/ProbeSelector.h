//===- ProbeSelector.h - Chooses the ops to probe ---------------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_TRANSFORMS_PROBESELECTOR_H
#define SONDE_DIALECT_TRACE_TRANSFORMS_PROBESELECTOR_H

#include "Support/Glob.h"
#include "mlir/IR/Operation.h"

namespace sonde::trace {

/// The user's selectors. It remembers which of them have matched.
class ProbeSelector {
public:
  /// Emits an error at `loc` if a selector is malformed.
  static mlir::FailureOr<ProbeSelector>
  create(mlir::Location loc, llvm::ArrayRef<std::string> ops,
         llvm::ArrayRef<std::string> functions,
         llvm::ArrayRef<std::string> sources);

  bool selects(mlir::Operation *op);

  /// Emits an error for each selector that has matched no op, or else if no op
  /// has matched them all.
  mlir::LogicalResult checkAllMatched(mlir::Location loc) const;

private:
  enum Kind : uint8_t { Op, Function, Source };
  struct Entry {
    Kind kind;
    llvm::StringRef text;
    Glob pattern = {};
    llvm::StringRef path = {};
    unsigned firstLine = 0, lastLine = UINT_MAX;
    bool hasMatched = false;
  };

  static bool matches(const Entry &entry, mlir::Operation *op);

  llvm::SmallVector<Entry, 0> entries;
  bool hasSelected = false;
};

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_TRANSFORMS_PROBESELECTOR_H
