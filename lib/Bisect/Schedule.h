//===- Schedule.h - Takes a transform schedule apart ------------*- C++ -*-===//

#ifndef SONDE_BISECT_SCHEDULE_H
#define SONDE_BISECT_SCHEDULE_H

#include "Bisect/Pipeline.h"
#include "mlir/IR/BuiltinOps.h"

namespace sonde::bisect {

/// What one run of `transform-interpreter` does.
class Schedule {
public:
  /// Looks in `program`, and in the libraries that `interpreter` has loaded.
  /// Returns nothing if it finds no schedule that it can read.
  static std::optional<Schedule> find(mlir::ModuleOp program,
                                      const PassCall &interpreter);

  /// The transform ops, in the order in which they run.
  llvm::ArrayRef<mlir::Operation *> getOps() const { return ops; }
  /// Returns a library whose schedule ends after `last`, one of those ops.
  mlir::OwningOpRef<mlir::ModuleOp> cutAfter(mlir::Operation *last) const;

private:
  void addSequences(mlir::ModuleOp from);
  void addOps(mlir::Block &block, unsigned depth);

  mlir::OwningOpRef<mlir::ModuleOp> library;
  std::vector<mlir::Operation *> ops;
};

} // namespace sonde::bisect

#endif // SONDE_BISECT_SCHEDULE_H
