//===- Link.h - Pairs backward traces with their forwards -------*- C++ -*-===//

#ifndef SONDE_TARGET_THUNDER_LINK_H
#define SONDE_TARGET_THUNDER_LINK_H

#include "mlir/IR/BuiltinOps.h"

namespace sonde::thunder {

/// Sets `trace.forward` on each backward in `module` that has a forward there.
/// Of several forwards it prefers one that saves the names which the backward
/// unpacks, then one not yet taken, then the nearest above, then below.
void linkBackwardTraces(mlir::ModuleOp module);

} // namespace sonde::thunder

#endif // SONDE_TARGET_THUNDER_LINK_H
