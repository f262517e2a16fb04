//===- Decompositions.h - Follows results into their calls ------*- C++ -*-===//

#ifndef SONDE_REFERENCE_TRACETOLINALG_DECOMPOSITIONS_H
#define SONDE_REFERENCE_TRACETOLINALG_DECOMPOSITIONS_H

#include "Dialect/Trace/IR/Variables.h"

namespace sonde::trace_to_linalg {

/// Returns what the decomposition of a call gives as its `result`, or null.
/// Thunder leaves out the part that would give a result which is not used.
mlir::Value findInDecomposition(mlir::OpResult result,
                                trace::VariableCache &variables);

/// Returns the last prim that computes `value`, whichever call holds it. So a
/// call and its decomposition end in the same one.
llvm::StringRef findMakingPrim(mlir::Value value,
                               trace::VariableCache &variables);

/// Returns true for a call such as `div_` on integers, which PyTorch refuses
/// and Thunder rounds. `op` has a decomposition.
bool narrowsInPlace(trace::SymbolOp op);

} // namespace sonde::trace_to_linalg

#endif // SONDE_REFERENCE_TRACETOLINALG_DECOMPOSITIONS_H
