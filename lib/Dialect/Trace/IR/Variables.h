//===- Variables.h - The Python variables of values -------------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_VARIABLES_H
#define SONDE_DIALECT_TRACE_IR_VARIABLES_H

#include "mlir/IR/Value.h"
#include "sonde/Dialect/Trace/IR/TraceAttrs.h"

namespace sonde::trace {

class SymbolOp;

/// Returns the variable of each result of `op`, null where it has none.
llvm::SmallVector<VariableAttr> getResultVariables(mlir::Operation *op);

/// Returns the variable of a result or a function argument, or null.
VariableAttr getVariable(mlir::Value value);

/// Returns how the results of `symbol` are grouped, as an expression with a
/// value for each and the name `placeholder` for each `_`. Returns null if the
/// statement has no left side.
mlir::Attribute getResultExpr(SymbolOp symbol, llvm::StringRef placeholder);

/// `getVariable` for many values. On its own, that lists all of an op's
/// variables for each result.
class VariableCache {
public:
  VariableAttr get(mlir::Value value);

private:
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<VariableAttr>> byOp;
};

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_IR_VARIABLES_H
