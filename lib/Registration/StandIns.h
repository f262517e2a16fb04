//===- StandIns.h - Dialects that are known only by name --------*- C++ -*-===//

#ifndef SONDE_REGISTRATION_STANDINS_H
#define SONDE_REGISTRATION_STANDINS_H

#include "mlir/IR/DialectRegistry.h"

namespace sonde {

/// For a tool whose own dialects have been registered. MLIR takes an op with
/// one region and no dialect for a symbol table, and so refuses each call in an
/// `sdy.manual_computation`. A dialect with no ops is enough to prevent that.
void registerStandIns(mlir::DialectRegistry &registry);

} // namespace sonde

#endif // SONDE_REGISTRATION_STANDINS_H
