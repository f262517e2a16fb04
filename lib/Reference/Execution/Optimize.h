//===- Optimize.h - Runs LLVM's passes --------------------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_EXECUTION_OPTIMIZE_H
#define SONDE_REFERENCE_EXECUTION_OPTIMIZE_H

#include "llvm/Support/Error.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace sonde::execution {

/// Drops the functions that `entry` does not need, and vectorizes the rest.
llvm::Error optimize(llvm::Module &module, llvm::StringRef entry,
                     llvm::TargetMachine &machine);

} // namespace sonde::execution

#endif // SONDE_REFERENCE_EXECUTION_OPTIMIZE_H
