//===- Draft.h - A sample with something taken out --------------*- C++ -*-===//
//
// `mlir-reduce` erases only ops without users, keeps a function's signature,
// and starts a tester with no inputs. So the edits are made here.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_BISECT_REDUCE_DRAFT_H
#define SONDE_BISECT_REDUCE_DRAFT_H

#include "Record/Array.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"

namespace sonde::bisect {

/// Returns true for a constant, an empty tensor and their like, which only make
/// room for what a program does.
bool isScaffolding(mlir::Operation *op);

/// A copy of a program to make one edit in. The edits take the ops of the
/// original, and return false if they do not apply. They may leave the program
/// invalid.
class Draft {
public:
  Draft(mlir::func::FuncOp original, std::vector<record::Array> arrays);

  /// Erases neighbouring ops. What they gave comes from new arguments, or if it
  /// `forwards` from their operands, and what they took is returned.
  bool cut(llvm::ArrayRef<mlir::Operation *> ops, bool forwards);
  /// Puts the body of a loop or its like in its place.
  bool unwrap(mlir::Operation *op, unsigned region);
  /// Makes a branch always go to one of its successors.
  bool takeBranch(mlir::Operation *op, unsigned successor);
  bool inlineCall(mlir::func::CallOp call);
  /// Makes `function` the entry, in place of the old one.
  bool enterAt(mlir::func::FuncOp function);
  bool dropResults(unsigned first, unsigned count);
  bool dropDeadOps();
  /// Drops the arguments and symbols that nothing uses.
  bool dropUnused();

  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::func::FuncOp entry;
  /// For each argument, its input so far, or an array with no type.
  std::vector<record::Array> arrays;

private:
  mlir::Value makeValue(mlir::Type type, mlir::Operation *user);
  void observe(llvm::ArrayRef<mlir::Value> values);
  void sweepScaffolding();
  void updateType();

  mlir::IRMapping copies;
};

} // namespace sonde::bisect

#endif // SONDE_BISECT_REDUCE_DRAFT_H
