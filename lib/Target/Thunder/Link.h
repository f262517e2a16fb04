//===- Link.h - Pairs backward traces with their forwards -------*- C++ -*-===//

#ifndef SONDE_TARGET_THUNDER_LINK_H
#define SONDE_TARGET_THUNDER_LINK_H

#include "mlir/IR/BuiltinOps.h"

namespace sonde::thunder {

/// Sets `trace.forward` on each backward in `module` that has a forward there.
/// Of several forwards it prefers one that saves the names which the backward
/// unpacks, then the types, and otherwise pairs them in order. It warns where
/// that leaves a doubt.
void linkBackwardTraces(mlir::ModuleOp module);

} // namespace sonde::thunder

#endif // SONDE_TARGET_THUNDER_LINK_H
