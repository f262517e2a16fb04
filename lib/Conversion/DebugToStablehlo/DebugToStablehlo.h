//===- DebugToStablehlo.h - Computes a table in StableHLO -------*- C++ -*-===//

#ifndef SONDE_CONVERSION_DEBUGTOSTABLEHLO_DEBUGTOSTABLEHLO_H
#define SONDE_CONVERSION_DEBUGTOSTABLEHLO_DEBUGTOSTABLEHLO_H

#include "Conversion/LowerDebug/TableLowering.h"

namespace sonde::debug_to_stablehlo {

/// With `isForBlame`, the table has only what blame reads.
std::unique_ptr<lower_debug::TableTarget> createTarget(bool isForBlame);

/// Emits an error unless the context can hold `stablehlo` ops.
mlir::LogicalResult checkCanBuild(mlir::Operation *root);

} // namespace sonde::debug_to_stablehlo

#endif // SONDE_CONVERSION_DEBUGTOSTABLEHLO_DEBUGTOSTABLEHLO_H
