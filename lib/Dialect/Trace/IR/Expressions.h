//===- Expressions.h - Python expressions held in attributes ----*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_EXPRESSIONS_H
#define SONDE_DIALECT_TRACE_IR_EXPRESSIONS_H

#include "mlir/IR/ValueRange.h"
#include "sonde/Dialect/Trace/IR/TraceAttrs.h"

namespace sonde::trace {

/// The reserved callees of statements that Python does not write as a call.
namespace python {
inline constexpr llvm::StringLiteral kGetItem = "python.getitem";
inline constexpr llvm::StringLiteral kSetItem = "python.setitem";
inline constexpr llvm::StringLiteral kGetAttr = "python.getattr";
inline constexpr llvm::StringLiteral kSetAttr = "python.setattr";
inline constexpr llvm::StringLiteral kMethod = "python.method";
inline constexpr llvm::StringLiteral kReturn = "python.return";

inline bool isReserved(llvm::StringRef callee) {
  return llvm::is_contained(
      {kGetItem, kSetItem, kGetAttr, kSetAttr, kMethod, kReturn}, callee);
}
} // namespace python

/// Returns the name of the symbol that `callee` calls: `add` for `torch.add`.
llvm::StringRef dropModule(llvm::StringRef callee);

NameAttr getNameExpr(mlir::MLIRContext *context, llvm::StringRef name);

/// Returns true if `expr` is the free name `name`.
bool isNameExpr(mlir::Attribute expr, llvm::StringRef name);

/// Returns the elements of a tuple or a list, and null for anything else.
mlir::ArrayAttr getSequenceElements(mlir::Attribute expr);

/// Visits the leaves of `expr` from left to right. Unlike `Attribute::walk` it
/// visits an attribute each time that it occurs.
void forEachLeaf(mlir::Attribute expr,
                 llvm::function_ref<void(mlir::Attribute)> visit);

/// Returns how many operands `expr` stands for.
unsigned countValues(mlir::Attribute expr);

/// Returns `exprs`, or where that is null, `numOperands` plain values.
mlir::ArrayAttr getExprsOrValues(mlir::MLIRContext *context,
                                 mlir::ArrayAttr exprs, size_t numOperands);

/// The inverse of `getExprsOrValues`: null where `exprs` are all plain values.
mlir::ArrayAttr getExprsOrNull(mlir::MLIRContext *context,
                               llvm::ArrayRef<mlir::Attribute> exprs);

/// An expression together with the operands that it stands for.
struct BoundExpr {
  /// Returns the value that the whole expression is, or null.
  mlir::Value getValue() const;

  /// Returns the elements of a tuple or a list, or the items of a dict.
  llvm::SmallVector<BoundExpr, 4> getElements() const;

  /// Looks up a call's argument by position or keyword, or a dict's entry by
  /// its string key. `*this` is the list of arguments, or the dict.
  BoundExpr getArgument(std::optional<size_t> position,
                        llvm::StringRef keyword) const;
  BoundExpr getEntry(llvm::StringRef key) const;

  explicit operator bool() const { return static_cast<bool>(expr); }

  mlir::Attribute expr;
  mlir::ValueRange operands;
};

/// Returns Python's `repr` of a float.
std::string formatFloat(double value);

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_IR_EXPRESSIONS_H
