//===- Names.h - Chooses the Python name of each value ----------*- C++ -*-===//

#ifndef SONDE_TARGET_THUNDER_NAMES_H
#define SONDE_TARGET_THUNDER_NAMES_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringSet.h"

namespace sonde::thunder {

/// Names the values of one function. A value keeps its variable's name, unless
/// it has none, or passes have moved ops so that the name would hide a value
/// that is still needed.
class ValueNames {
public:
  explicit ValueNames(mlir::Operation *function);

  llvm::StringRef operator[](mlir::Value value) const {
    return names.lookup(value);
  }

private:
  void nameBlock(mlir::Block &block);
  llvm::StringRef makeFreshName();

  llvm::DenseMap<mlir::Value, llvm::StringRef> names;
  llvm::StringSet<> used;
  unsigned counter = 0;
};

} // namespace sonde::thunder

#endif // SONDE_TARGET_THUNDER_NAMES_H
