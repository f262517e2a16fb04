//===- Lowerings.h - The calls that can be lowered --------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_TRACETOLINALG_LOWERINGS_H
#define SONDE_REFERENCE_TRACETOLINALG_LOWERINGS_H

#include "Reference/TraceToLinalg/Call.h"
#include "llvm/ADT/StringMap.h"

namespace sonde::trace_to_linalg {

/// Returns the call's result, or a sequence of them.
using Lowering = std::function<Object(const Call &)>;

/// Fails, or asserts, where PyTorch raises an error that a decomposition lacks.
using Precondition = std::function<void(const Call &)>;

/// Each map is by a symbol's name, without its module.
class Lowerings {
public:
  Lowerings();
  /// Its entries refer to it.
  Lowerings(const Lowerings &) = delete;

  /// Returns how to lower a call with no decomposition, or null.
  const Lowering *lookup(llvm::StringRef callee) const;
  /// Returns the lowering that takes the place of a decomposition, or null.
  const Lowering *lookupCorrection(llvm::StringRef callee,
                                   const Call &call) const;
  bool hasCorrection(llvm::StringRef callee) const;
  void checkPrecondition(llvm::StringRef callee, const Call &call) const;

  void addToBoth(llvm::StringRef name, const Lowering &lowering) {
    prims[name] = torch[name] = lowering;
  }

  /// Adds one of PyTorch's functions that does not compute what its
  /// decomposition does, for the calls with a tensor that `applies` accepts.
  void correct(llvm::StringRef name, const Lowering &lowering,
               bool (*applies)(const Call &) = nullptr) {
    corrections[name] = {lowering, applies};
  }

  /// Thunder's prims, and Python's operators.
  llvm::StringMap<Lowering> prims;
  /// PyTorch's functions and methods, whose arguments can differ from a prim's.
  llvm::StringMap<Lowering> torch;
  llvm::StringMap<Precondition> preconditions;

private:
  struct Correction {
    Lowering lowering;
    bool (*applies)(const Call &) = nullptr;
  };
  llvm::StringMap<Correction> corrections;
};

/// Returns the prim that an executor runs as `callee`.
llvm::StringRef getPrimName(llvm::StringRef callee);

/// Returns true for a function of PyTorch's whose results share no element with
/// its arguments, unless it is told to work in place.
bool givesNewTensors(llvm::StringRef callee);

void addActivationLowerings(Lowerings &lowerings);
void addAttentionLowerings(Lowerings &lowerings);
void addCompositeLowerings(Lowerings &lowerings);
void addConvolutionLowerings(Lowerings &lowerings);
void addCreationLowerings(Lowerings &lowerings);
void addElementwiseLowerings(Lowerings &lowerings);
void addEmbeddingBackwardLowering(Lowerings &lowerings);
void addIndexingLowerings(Lowerings &lowerings);
void addInterpolationLowerings(Lowerings &lowerings);
void addLossLowerings(Lowerings &lowerings);
void addMatmulLowerings(Lowerings &lowerings);
void addNormalizationLowerings(Lowerings &lowerings);
void addPoolingLowerings(Lowerings &lowerings);
void addPreconditions(Lowerings &lowerings);
void addRandomLowerings(Lowerings &lowerings);
void addReductionLowerings(Lowerings &lowerings);
void addShapeLowerings(Lowerings &lowerings);
void addSortingLowerings(Lowerings &lowerings);
void addSubscriptLowerings(Lowerings &lowerings);
void addTensorObjectLowerings(Lowerings &lowerings);
void addViewLowerings(Lowerings &lowerings);

//===----------------------------------------------------------------------===//
// What one family builds for the others
//===----------------------------------------------------------------------===//

/// Returns where the first greatest, or least, element along `dim` is.
mlir::Value findExtreme(TensorBuilder &builder, mlir::Value tensor, int64_t dim,
                        bool isGreatest);

/// Leaves narrow floats in f32.
mlir::Value logSoftmax(TensorBuilder &builder, mlir::Value input, int64_t dim);

/// Returns the indices that sort `tensor` along `dim`, stably.
mlir::Value argsort(TensorBuilder &builder, mlir::Value tensor, int64_t dim,
                    bool isDescending);

/// Returns the elements of `tensor` that `indices` pick along `dim`.
mlir::Value gather(TensorBuilder &builder, mlir::Value tensor,
                   mlir::Value indices, int64_t dim);

/// Returns the numbers in the nested sequences `data`, or null after a failure.
mlir::Value makeTensor(const Call &call, Argument data, mlir::Type dtype);

/// Returns `argument`, which has to be a tensor of integers.
mlir::Value asIndices(const Call &call, Argument argument);

/// Returns `tensor` after the store of each of `steps`, in row-major order. If
/// it `accumulates`, each element is added to what is there.
mlir::Value scatter(TensorBuilder &builder, mlir::Value tensor,
                    llvm::ArrayRef<Scalar> steps, bool accumulates,
                    llvm::function_ref<TensorBuilder::Store(Index)> step);

/// Returns `targets`, once each is known to be a class or else `ignored`.
mlir::Value requireClasses(TensorBuilder &builder, mlir::Value targets,
                           Scalar numClasses, int64_t ignored);

/// Adds the products of `lhs` and `rhs` to `sum`, over the loops that it lacks.
mlir::Value contract(TensorBuilder &builder, int64_t numLoops, Access lhs,
                     Access rhs, const Access &sum);

/// Multiplies as `torch.matmul` does, and leaves narrow floats in f32.
mlir::Value multiplyMatrices(TensorBuilder &builder, mlir::Value lhs,
                             mlir::Value rhs);

/// Sums real floats over `dims` in the order that PyTorch takes on a CPU, and
/// leaves narrow floats in f32.
mlir::Value sumAsPyTorch(TensorBuilder &builder, const Alias &input,
                         llvm::ArrayRef<int64_t> dims);

/// Returns numbers in [0, 1) from the next random stream.
mlir::Value drawUniform(const Call &call, llvm::ArrayRef<Scalar> shape,
                        mlir::FloatType dtype);

/// What goes before, after and between the elements. The first two may be
/// negative.
struct Padding {
  Scalar low, high, interior;
};
mlir::Value pad(TensorBuilder &builder, mlir::Value tensor, Scalar element,
                llvm::ArrayRef<Padding> paddings);

mlir::Value flip(TensorBuilder &builder, mlir::Value tensor,
                 llvm::ArrayRef<int64_t> dims);

} // namespace sonde::trace_to_linalg

#endif // SONDE_REFERENCE_TRACETOLINALG_LOWERINGS_H
