//===- Literal.h - Keeps a lowering from optimising -------------*- C++ -*-===//
//
// What a lowering optimises wrongly would be wrong in every stage alike.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_BISECT_RUN_LITERAL_H
#define SONDE_BISECT_RUN_LITERAL_H

#include "mlir/IR/BuiltinOps.h"

namespace sonde::bisect {

/// Puts an op that no pass knows in front of each operand of arithmetic, as
/// conversions fold what they can.
void hideOperands(mlir::ModuleOp module);
void showOperands(mlir::ModuleOp module);

/// If the users of an empty tensor shared a buffer, one would see what another
/// has written in place of garbage. A tensor of poison counts as empty.
void separateEmptyTensors(mlir::ModuleOp module);

/// Gives each op that would write to a tensor's buffer a copy, which leaves
/// bufferization's analysis nothing to decide. MLIR's own `copy-before-write`
/// crashes on calls.
void copyWrittenTensors(mlir::ModuleOp module);
/// The same, but not in loops, where a large copy for each turn takes too long.
void copyTensorsWrittenOnce(mlir::ModuleOp module);

} // namespace sonde::bisect

#endif // SONDE_BISECT_RUN_LITERAL_H
