//===- Scope.h - Resolves the names in expressions --------------*- C++ -*-===//

#ifndef SONDE_TARGET_THUNDER_SCOPE_H
#define SONDE_TARGET_THUNDER_SCOPE_H

#include "Target/Thunder/Syntax.h"
#include "Target/Thunder/TypeText.h"
#include "mlir/IR/Value.h"

namespace sonde::thunder {

/// The variables of a trace or of one decomposition in it. It turns expressions
/// into attributes, appending the values that they use to `operands`.
class Scope {
public:
  Scope(const Source &source, const TypeTextParser &types)
      : source(source), types(types) {}

  /// Opens a scope for a decomposition. Most are only comments, in which
  /// Thunder's passes leave stale names.
  Scope nest(bool allowsStaleNames = true) const;

  bool isNested() const { return parent != nullptr; }

  void bind(llvm::StringRef name, mlir::Value value);
  void unbind(llvm::StringRef name);
  mlir::Value lookup(llvm::StringRef name) const;

  /// Returns the value of a variable, and reports anything else.
  mlir::FailureOr<mlir::Value> resolveVariable(const Expr &expr) const;

  mlir::FailureOr<mlir::Attribute>
  resolve(const Expr &expr, llvm::SmallVectorImpl<mlir::Value> &operands) const;

  mlir::FailureOr<mlir::ArrayAttr>
  resolveAll(llvm::ArrayRef<Expr> exprs,
             llvm::SmallVectorImpl<mlir::Value> &operands) const;

private:
  std::optional<std::string> getFreePath(const Expr &expr) const;
  bool isFreeName(llvm::StringRef name) const;
  mlir::FailureOr<mlir::Attribute>
  resolveCall(const Expr &expr,
              llvm::SmallVectorImpl<mlir::Value> &operands) const;
  mlir::LogicalResult emitUndefined(const Expr &name) const;

  const Source &source;
  const TypeTextParser &types;
  const Scope *parent = nullptr;
  bool allowsStaleNames = false;
  llvm::DenseMap<llvm::StringRef, mlir::Value> variables;
  /// Where each variable that is gone was deleted.
  llvm::DenseMap<llvm::StringRef, const char *> deletions;
};

} // namespace sonde::thunder

#endif // SONDE_TARGET_THUNDER_SCOPE_H
