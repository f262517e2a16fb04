//===- PythonPrinter.h - Prints expressions as Python -----------*- C++ -*-===//

#ifndef SONDE_TARGET_THUNDER_PYTHONPRINTER_H
#define SONDE_TARGET_THUNDER_PYTHONPRINTER_H

#include "Dialect/Trace/IR/Expressions.h"

namespace sonde::thunder {

/// Prints `expr` as Thunder would, calling `printValue` for each value in it.
/// Fails, with nothing emitted, if some part of it has no Python form.
mlir::LogicalResult
printPython(llvm::raw_ostream &os, trace::BoundExpr expr,
            llvm::function_ref<mlir::LogicalResult(mlir::Value)> printValue);

/// Prints `text` as a Python string in the given quotes. Fails if it is not
/// UTF-8.
mlir::LogicalResult printString(llvm::raw_ostream &os, llvm::StringRef text,
                                char quote);

} // namespace sonde::thunder

#endif // SONDE_TARGET_THUNDER_PYTHONPRINTER_H
