//===- ForwardLines.h - The source lines of a backward trace ----*- C++ -*-===//
//
// Thunder prints none, so they are worked out from what each call reads.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_ANALYSIS_PLAN_FORWARDLINES_H
#define SONDE_ANALYSIS_PLAN_FORWARDLINES_H

#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace sonde::plan {

class ForwardLines {
public:
  /// Returns the location for a probe of `op`. In a backward trace it is marked
  /// as such, and has the line of the forward call where only one line fits.
  mlir::Location getProbeLoc(mlir::Operation *op);

private:
  void solve(mlir::FunctionOpInterface backward);

  mlir::SymbolTableCollection symbolTables;
  llvm::DenseSet<mlir::Operation *> solved;
  /// By call of a backward, a forward call with the right line.
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> partners;
};

} // namespace sonde::plan

#endif // SONDE_ANALYSIS_PLAN_FORWARDLINES_H
