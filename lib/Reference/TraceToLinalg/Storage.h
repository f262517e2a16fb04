//===- Storage.h - Which tensors share their elements -----------*- C++ -*-===//
//
// MLIR's tensors are values, but PyTorch's can be views of one another, and
// `copy_` changes them all. A write gives the view's base a new value, and each
// other view is worked out again when it is next read.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_REFERENCE_TRACETOLINALG_STORAGE_H
#define SONDE_REFERENCE_TRACETOLINALG_STORAGE_H

#include "Reference/TraceToLinalg/Strides.h"

#include <deque>

namespace sonde::trace_to_linalg {

/// Builds a view of a tensor. Unless it has an inverse, it has to work for any
/// element type.
using ViewFn = std::function<mlir::Value(mlir::Value)>;

/// One of PyTorch's tensor objects.
struct Alias {
  Dims getSizes() const;
  bool isContiguous() const { return isRowMajor(getSizes(), strides); }

  mlir::Value value;
  /// The tensor that owns the elements, which may be this one.
  Alias *base = nullptr;
  /// What this one is a view of. Null in a base.
  Alias *parent = nullptr;
  ViewFn view, inverse;
  Dims strides;
  /// How many of the base's writes `value` has seen.
  unsigned version = 0;
};

class Storage {
public:
  explicit Storage(TensorBuilder &builder) : builder(builder) {}

  /// Its dimensions lie in the order of the first of `models` that has its
  /// shape and repeats no element.
  Alias *addTensor(mlir::Value value, llvm::ArrayRef<Alias *> models = {});
  Alias *addView(Alias *parent, Dims strides, ViewFn view,
                 ViewFn inverse = nullptr);

  mlir::Value read(Alias *alias);
  void write(Alias *alias, mlir::Value value);

private:
  bool isInControlFlow() const;
  mlir::Value scatter(mlir::Value value, Alias *view, Alias *ancestor);

  TensorBuilder &builder;
  std::deque<Alias> aliases;
};

} // namespace sonde::trace_to_linalg

#endif // SONDE_REFERENCE_TRACETOLINALG_STORAGE_H
