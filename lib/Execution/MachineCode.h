//===- MachineCode.h - Steps from a program to machine code -----*- C++ -*-===//

#ifndef SONDE_EXECUTION_MACHINECODE_H
#define SONDE_EXECUTION_MACHINECODE_H

#include "Execution/Entry.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace sonde {

class Progress;

/// The C function that `lowerToLlvm` adds.
inline constexpr llvm::StringLiteral kCEntry = "_mlir_ciface_sonde_main";

/// Wraps `entry` for arguments with the shapes of `ports`, and runs the
/// pipeline that `addPipeline` adds.
mlir::LogicalResult
lowerToLlvm(mlir::func::FuncOp entry, llvm::ArrayRef<launch::Port> ports,
            llvm::function_ref<void(mlir::OpPassManager &)> addPipeline,
            Progress &progress);

/// Loads `libraries` and MLIR's runner utilities into this process, and returns
/// their paths. Says where the program calls what none of them defines, which a
/// linker would not.
mlir::FailureOr<std::vector<std::string>>
loadLibraries(mlir::ModuleOp module, llvm::ArrayRef<std::string> libraries);

/// Drops the functions that `entry` does not need.
llvm::Error optimize(llvm::Module &module, llvm::StringRef entry,
                     llvm::TargetMachine &machine);

} // namespace sonde

#endif // SONDE_EXECUTION_MACHINECODE_H
