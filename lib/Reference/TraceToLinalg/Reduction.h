//===- Reduction.h - Folds a tensor over some dimensions --------*- C++ -*-===//

#ifndef SONDE_REFERENCE_TRACETOLINALG_REDUCTION_H
#define SONDE_REFERENCE_TRACETOLINALG_REDUCTION_H

#include "Reference/TraceToLinalg/TensorBuilder.h"

namespace sonde::trace_to_linalg {

/// A tensor, and the dimensions of it that are reduced.
class Reduction {
public:
  Reduction(TensorBuilder &builder, mlir::Value input,
            llvm::ArrayRef<int64_t> dims);

  /// `combine` gets an element, those of the `others`, which have the result's
  /// shape, and the state.
  llvm::SmallVector<mlir::Value>
  fold(llvm::ArrayRef<Scalar> initial,
       llvm::function_ref<Scalars(llvm::ArrayRef<Scalar>)> combine,
       mlir::ValueRange others = {});

  /// Sums in the wide type. `getTerm` gets what `combine` gets.
  mlir::Value
  sumWidely(llvm::function_ref<Scalar(llvm::ArrayRef<Scalar>)> getTerm,
            mlir::ValueRange others = {});
  mlir::Value sumWidely();
  mlir::Value getMean() { return divide(sumWidely(), count); }
  /// This is a second pass, as one would lose a small spread around a large
  /// mean.
  mlir::Value sumSquaresAround(mlir::Value mean);
  mlir::Value getMax();

  mlir::Value divide(mlir::Value total, Scalar divisor);

  TensorBuilder &builder;
  Access input;
  Dims dims;
  /// The result's shape, without and with the reduced dimensions.
  Shape shape, keptShape;
  LoopExprs indices;
  Scalar count;
};

/// Returns the 64-bit type of the kind of `dtype`.
mlir::Type getWideType(mlir::Type dtype);

} // namespace sonde::trace_to_linalg

#endif // SONDE_REFERENCE_TRACETOLINALG_REDUCTION_H
