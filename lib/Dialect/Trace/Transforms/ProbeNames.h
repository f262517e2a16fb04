//===- ProbeNames.h - Names new probes --------------------------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_TRANSFORMS_PROBENAMES_H
#define SONDE_DIALECT_TRACE_TRANSFORMS_PROBENAMES_H

#include "sonde/Dialect/Trace/IR/TraceOps.h"
#include "llvm/ADT/StringSet.h"

namespace sonde::trace {

/// Names probes `debug_{pre,post}_<op><n>`, apart from those that exist.
///
/// A name ends in its op's number, which no other op has, and a `_` keeps that
/// apart from any digits of the op's name. So no two names are equal.
class ProbeNamer {
public:
  /// `existing` are the module's probes, and its ops count up to `numOps`.
  ProbeNamer(llvm::ArrayRef<DebugOp> existing, uint64_t numOps);

  /// Returns the names of the pre and the post probe of `op`. Each is null if
  /// the op has that probe already. `number` is used unless it is taken.
  std::pair<mlir::StringAttr, mlir::StringAttr>
  getNames(mlir::Operation *op, uint64_t number, bool wantsPre, bool wantsPost);

private:
  llvm::StringRef getStem(mlir::Operation *op);

  llvm::StringSet<> existingNames;
  llvm::DenseSet<uint64_t> takenNumbers;
  uint64_t lastNumber;
  llvm::DenseMap<mlir::StringAttr, std::string> stems;
};

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_TRANSFORMS_PROBENAMES_H
