//===- Entry.h - The function that a run calls ------------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_EXECUTION_ENTRY_H
#define SONDE_REFERENCE_EXECUTION_ENTRY_H

#include "Reference/Launch/Inputs.h"
#include "Support/SourceLines.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "sonde/Conversion/Passes.h"

namespace sonde::execution {

/// Returns the function called `name`, or with no name the one that the module
/// is there for. Makes the others private, so that they can be dropped. Returns
/// null after emitting a diagnostic.
mlir::func::FuncOp selectEntry(mlir::ModuleOp module, llvm::StringRef name);

/// Old traces state no types for their inputs. Gives each such input the type
/// of its array in `options`.
void typeInputs(mlir::func::FuncOp entry, const launch::InputOptions &options);

/// Drops what the public functions do not need, and lowers the traces. Probes
/// stay unless they are to become results.
mlir::LogicalResult lowerTraces(mlir::ModuleOp module, int64_t seed,
                                DebugLowering probes = DebugLowering::Calls);

/// Fails for a type that no array file can hold. `sources` has the names of the
/// arguments in MLIR text.
mlir::FailureOr<launch::Signature>
describeEntry(mlir::FunctionOpInterface entry, SourceLines &sources,
              bool takesVectors);

/// Lowers the traces, and describes what `entry` then takes and gives.
mlir::FailureOr<launch::Signature>
lowerEntry(mlir::func::FuncOp entry, int64_t seed, SourceLines &sources,
           DebugLowering probes = DebugLowering::Calls);

/// Returns an array for each argument, or emits an error for each that has
/// none.
mlir::FailureOr<launch::Inputs> loadInputs(mlir::FunctionOpInterface entry,
                                           const launch::Signature &signature,
                                           const launch::InputOptions &options);

} // namespace sonde::execution

#endif // SONDE_REFERENCE_EXECUTION_ENTRY_H
