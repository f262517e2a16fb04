//===- TorchCalls.h - torch-mlir's ops, seen as calls of ATen ---*- C++ -*-===//

#ifndef SONDE_ANALYSIS_RULES_TORCHCALLS_H
#define SONDE_ANALYSIS_RULES_TORCHCALLS_H

#include "Analysis/Rules/RuleFile.h"
#include "mlir/IR/Operation.h"

namespace sonde::rules {

/// Returns `aten.index` for `torch.aten.index.Tensor`, whether that is the op
/// or what a `torch.operator` names. Returns null for any other op.
mlir::StringAttr getTorchCallee(mlir::Operation *op);

/// Returns the values in an argument, which may be a list, or None.
llvm::SmallVector<mlir::Value> flattenTorchArgument(mlir::Value argument);

/// Returns what a symbol would have as its literal, or null for None.
mlir::Attribute getTorchLiteral(mlir::Value argument);

/// Returns `tensor<4x?xf32>` for `!a.b<4x?xf32, ...>` and `!a.b<[4,?],f32>`,
/// and nothing for a type that spells no shape.
std::string spellAsTensor(llvm::StringRef type);

} // namespace sonde::rules

#endif // SONDE_ANALYSIS_RULES_TORCHCALLS_H
