//===- DebugToLinalg.h - Computes a table in linalg -------------*- C++ -*-===//

#ifndef SONDE_CONVERSION_DEBUGTOLINALG_DEBUGTOLINALG_H
#define SONDE_CONVERSION_DEBUGTOLINALG_DEBUGTOLINALG_H

#include "Conversion/LowerDebug/TableLowering.h"

namespace sonde::debug_to_linalg {

std::unique_ptr<lower_debug::TableTarget> createTarget();

/// Adds the dialects of the ops that the target builds.
void getDependentDialects(mlir::DialectRegistry &registry);

} // namespace sonde::debug_to_linalg

#endif // SONDE_CONVERSION_DEBUGTOLINALG_DEBUGTOLINALG_H
