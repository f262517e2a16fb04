//===- LoopConditions.h - Probes in a loop's condition ----------*- C++ -*-===//

#ifndef SONDE_CONVERSION_LOWERDEBUG_LOOPCONDITIONS_H
#define SONDE_CONVERSION_LOWERDEBUG_LOOPCONDITIONS_H

#include "Analysis/Rules/RuleMatcher.h"
#include "mlir/IR/BuiltinOps.h"

namespace sonde::lower_debug {

/// The condition of a loop such as `stablehlo.while` yields no state. This
/// moves each one that has probes into a function, and calls that before the
/// loop and at the end of its body.
void outlineLoopConditions(mlir::ModuleOp module, rules::RuleMatcher &rules);

} // namespace sonde::lower_debug

#endif // SONDE_CONVERSION_LOWERDEBUG_LOOPCONDITIONS_H
