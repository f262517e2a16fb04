//===- ProbeNames.h - Names new probes --------------------------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_TRANSFORMS_PROBENAMES_H
#define SONDE_DIALECT_TRACE_TRANSFORMS_PROBENAMES_H

#include "sonde/Dialect/Trace/IR/TraceOps.h"
#include "llvm/ADT/DenseSet.h"

namespace sonde::trace {

/// Names probes `debug_{pre,post}_<op><n>`, apart from those that exist.
///
/// A name ends in its op's number, which no other op has, and a `_` keeps that
/// apart from any digits of the op's name. So no two names are equal.
class ProbeNamer {
public:
  /// `existing` are the module's probes, and its ops count up to `numOps`.
  /// The names hold `scope`, unless that is empty.
  ProbeNamer(llvm::ArrayRef<DebugOp> existing, uint32_t numOps,
             llvm::StringRef scope);

  /// Returns the names of the pre and the post probe of `op`. Each is empty if
  /// the op has that probe already. `number` is used unless it is taken.
  std::pair<ProbeName, ProbeName> getNames(mlir::Operation *op,
                                           uint32_t number);

private:
  mlir::StringAttr getStem(mlir::Operation *op, Phase phase);

  llvm::DenseSet<std::pair<llvm::StringRef, uint64_t>> existingNames;
  llvm::DenseSet<uint64_t> takenNumbers;
  std::string scope;
  uint32_t lastNumber;
  llvm::DenseMap<std::pair<mlir::StringAttr, unsigned>, mlir::StringAttr> stems;
};

/// Returns what sets the names in a function apart from those in any other.
std::string getProbeScope(mlir::Operation *function);

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_TRANSFORMS_PROBENAMES_H
