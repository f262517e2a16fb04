//===- Lowerings.h - The table of calls that can be lowered -----*- C++ -*-===//

#ifndef SONDE_CONVERSION_TRACETOLINALG_LOWERINGS_H
#define SONDE_CONVERSION_TRACETOLINALG_LOWERINGS_H

#include "Conversion/TraceToLinalg/Call.h"
#include "llvm/ADT/StringMap.h"

namespace sonde::lowering {

/// Returns the call's result, or a sequence of them.
using Lowering = std::function<Object(const Call &)>;

/// Each table is by a symbol's name, without its module.
class Lowerings {
public:
  Lowerings();
  /// Its entries refer to it.
  Lowerings(const Lowerings &) = delete;

  /// Returns how to lower a call with no decomposition, or null.
  const Lowering *lookup(llvm::StringRef callee) const;
  /// Returns the lowering that takes the place of a decomposition, or null.
  const Lowering *lookupCorrection(llvm::StringRef callee) const;

  void addToBoth(llvm::StringRef name, const Lowering &lowering) {
    prims[name] = torch[name] = lowering;
  }

  /// Thunder's prims, and Python's operators.
  llvm::StringMap<Lowering> prims;
  /// PyTorch's functions and methods, whose arguments can differ from a prim's.
  llvm::StringMap<Lowering> torch;
  /// PyTorch's functions that do not compute what their decompositions do.
  llvm::StringMap<Lowering> corrections;
};

/// Returns the prim that an executor runs as `callee`.
llvm::StringRef getPrimName(llvm::StringRef callee);

void addCompositeLowerings(Lowerings &table);
void addConvolutionLowerings(Lowerings &table);
void addCreationLowerings(Lowerings &table);
void addElementwiseLowerings(Lowerings &table);
void addIndexingLowerings(Lowerings &table);
void addMatmulLowerings(Lowerings &table);
void addPoolingLowerings(Lowerings &table);
void addRandomLowerings(Lowerings &table);
void addReductionLowerings(Lowerings &table);
void addShapeLowerings(Lowerings &table);
void addSortingLowerings(Lowerings &table);
void addTensorObjectLowerings(Lowerings &table);
void addViewLowerings(Lowerings &table);

//===----------------------------------------------------------------------===//
// What one family builds for the others
//===----------------------------------------------------------------------===//

/// Returns where the first greatest, or least, element along `dim` is.
mlir::Value findExtreme(TensorBuilder &builder, mlir::Value tensor, int64_t dim,
                        bool isGreatest);

/// Returns the indices that sort `tensor` along `dim`, stably.
mlir::Value argsort(TensorBuilder &builder, mlir::Value tensor, int64_t dim,
                    bool isDescending);

/// Returns the elements of `tensor` that `indices` pick along `dim`.
mlir::Value gather(TensorBuilder &builder, mlir::Value tensor,
                   mlir::Value indices, int64_t dim);

/// Adds the products of `lhs` and `rhs` to `sum`, over the loops that it lacks.
mlir::Value contract(TensorBuilder &builder, int64_t numLoops, Access lhs,
                     Access rhs, const Access &sum);

/// What goes before, after and between the elements. The first two may be
/// negative.
struct Padding {
  Scalar low, high, interior;
};
mlir::Value pad(TensorBuilder &builder, mlir::Value tensor, Scalar element,
                llvm::ArrayRef<Padding> paddings);

mlir::Value flip(TensorBuilder &builder, mlir::Value tensor,
                 llvm::ArrayRef<int64_t> dims);

} // namespace sonde::lowering

#endif // SONDE_CONVERSION_TRACETOLINALG_LOWERINGS_H
