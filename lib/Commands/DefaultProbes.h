//===- DefaultProbes.h - Probes a program that has no probes ----*- C++ -*-===//

#ifndef SONDE_COMMANDS_DEFAULTPROBES_H
#define SONDE_COMMANDS_DEFAULTPROBES_H

#include "mlir/IR/BuiltinOps.h"

namespace sonde::commands {

/// Probes every op for the named built-in probes, unless the user has chosen
/// some.
/// If it `skipsNests`, long nests of scalar ops get probes only around them.
mlir::LogicalResult addDefaultProbes(mlir::ModuleOp module,
                                     llvm::ArrayRef<std::string> builtins,
                                     bool skipsNests = false);

} // namespace sonde::commands

#endif // SONDE_COMMANDS_DEFAULTPROBES_H
