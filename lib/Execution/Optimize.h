//===- Optimize.h - Runs LLVM's passes --------------------------*- C++ -*-===//

#ifndef SONDE_EXECUTION_OPTIMIZE_H
#define SONDE_EXECUTION_OPTIMIZE_H

#include "llvm/Support/Error.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace sonde {

/// Drops the functions that `entry` does not need, and vectorizes the rest.
llvm::Error optimize(llvm::Module &module, llvm::StringRef entry,
                     llvm::TargetMachine &machine);

} // namespace sonde

#endif // SONDE_EXECUTION_OPTIMIZE_H
