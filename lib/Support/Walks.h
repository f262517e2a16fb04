//===- Walks.h - Short questions about the IR -------------------*- C++ -*-===//

#ifndef SONDE_SUPPORT_WALKS_H
#define SONDE_SUPPORT_WALKS_H

#include "mlir/Interfaces/ViewLikeInterface.h"

namespace sonde {

/// Returns true if an op in `root`, or `root` itself, meets `predicate`.
template <typename Root, typename Predicate>
bool containsOp(Root &&root, Predicate predicate) {
  auto visit = [&](mlir::Operation *op) {
    return predicate(op) ? mlir::WalkResult::interrupt()
                         : mlir::WalkResult::advance();
  };
  return root->walk(visit).wasInterrupted();
}

inline bool isBuffer(mlir::Value value) {
  return llvm::isa<mlir::BaseMemRefType>(value.getType());
}

/// Returns the buffer that `buffer` is a view of, or else `buffer`.
inline mlir::Value skipViews(mlir::Value buffer) {
  while (auto view = buffer.getDefiningOp<mlir::ViewLikeOpInterface>())
    buffer = view.getViewSource();
  return buffer;
}

} // namespace sonde

#endif // SONDE_SUPPORT_WALKS_H
