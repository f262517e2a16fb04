//===- SequenceAnalysis.h - Which packs reach which unpacks -----*- C++ -*-===//

#ifndef SONDE_ANALYSIS_SEQUENCES_SEQUENCEANALYSIS_H
#define SONDE_ANALYSIS_SEQUENCES_SEQUENCEANALYSIS_H

#include "Analysis/Flow/FlowAnalysis.h"
#include "Analysis/Flow/ValueFlow.h"
#include "mlir/IR/SymbolTable.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"
#include "llvm/ADT/SetVector.h"

namespace sonde::sequences {

/// The values that a collection, a tuple or a `!trace.any` may really be. In
///
///   %0 = trace.pack_sequence %x : tensor<3xf32> -> !trace.collection
///   %1 = scf.if %c -> !trace.collection { yield %0 } else { yield %arg }
///   %2 = trace.unpack_sequence %1 : !trace.collection -> !trace.any
///
/// the sources of `%1` are `%0` and `%arg`. Those of `%2` are `%x`, and `%2`
/// itself, which stands for the unknown element of `%arg`.
struct Sources {
  llvm::SmallSetVector<mlir::Value, 2> sources;
  /// The sources came out of a function that several calls share, so some of
  /// them may belong to another call.
  bool isMixed = false;
};

/// The elements of a sequence whose contents are known.
struct Contents {
  /// Null for an element that is no value, such as a literal output.
  llvm::SmallVector<mlir::Value> elements;
  mlir::Location producer;
};

class SequenceAnalysis : public flow::FlowAnalysis<Sources> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SequenceAnalysis)

  SequenceAnalysis(mlir::DataFlowSolver &solver, const flow::ValueFlow &flow)
      : FlowAnalysis(solver), flow(flow) {}

  mlir::LogicalResult initialize(mlir::Operation *root) override;

  /// Returns what `value` may be: itself, if its type says what it is.
  llvm::SmallVector<mlir::Value, 2> getSources(mlir::Value value) const;

  /// Returns the contents of a source that is a pack, or the cotangents of a
  /// backward that has a forward.
  std::optional<Contents> getContents(mlir::Value source) const;

  /// Returns the unpack results that `element` may come out as.
  llvm::ArrayRef<mlir::Value> getUnpackedAs(mlir::Value element) const;

private:
  void propagate(mlir::Value value, const Sources &fact) override;
  void join(mlir::Value target, mlir::Value value, bool mixes = false);
  void addSource(mlir::Value target, mlir::Value source);
  void connect(trace::UnpackSequenceOp unpack, mlir::Value source);
  void linkBackward(mlir::Operation *backward, mlir::SymbolTableCollection &);

  const flow::ValueFlow &flow;
  llvm::DenseSet<std::pair<mlir::Operation *, mlir::Value>> connected;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Value, 1>> unpackedAs;
  llvm::DenseMap<mlir::Value, Contents> cotangents;
  llvm::DenseSet<mlir::Value> linkedArguments;
};

} // namespace sonde::sequences

#endif // SONDE_ANALYSIS_SEQUENCES_SEQUENCEANALYSIS_H
