//===- Evaluator.h - Lowers the statements of a trace in order --*- C++ -*-===//
//
// Tensors and numbers become upstream ops, built in front of each statement.
// Python's other objects exist only here, so collections leave nothing behind.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_REFERENCE_TRACETOLINALG_EVALUATOR_H
#define SONDE_REFERENCE_TRACETOLINALG_EVALUATOR_H

#include "Dialect/Trace/IR/Variables.h"
#include "Reference/TraceToLinalg/Lowerings.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

namespace sonde::trace_to_linalg {

class Retyping;

/// It serves one function.
class Evaluator {
public:
  Evaluator(mlir::MLIRContext *context, const Lowerings &lowerings,
            RandomStreams &random)
      : builder(mlir::UnknownLoc::get(context), context), lowerings(lowerings),
        random(random) {}

  /// Says what `value`, which no statement defines, stands for.
  void bind(mlir::Value value, Object object);

  /// Returns what `value` stands for at the builder's insertion point.
  Object lookup(mlir::Value value);

  /// Lowers `op` if it is a statement, and otherwise its operands and regions.
  /// It goes on after an error, so that every op at fault is listed.
  void lower(mlir::Operation *op);

  /// Erases the statements, which nothing may use any more.
  void eraseStatements();

  TensorBuilder builder;
  unsigned numErrors = 0;

private:
  /// Brings the tensors in `object` up to date with the writes so far.
  void refresh(Object &object);
  void lowerStatement(mlir::Operation *op);
  void lowerForeign(mlir::Operation *op);
  void lowerProbe(trace::DebugOp op);
  void lowerUnpack(trace::UnpackSequenceOp op);
  void lowerSymbol(trace::SymbolOp op);
  void lowerDecomposition(trace::SymbolOp op);
  void lowerForProbes(trace::SymbolOp op);
  bool isKnown(trace::SymbolOp op) const;
  void separateFromOperands(trace::SymbolOp op);
  void lowerUnknown(trace::SymbolOp op);
  void finishCall(trace::SymbolOp op, const Object &result, bool checksDTypes);
  void bindResults(trace::SymbolOp op, mlir::Attribute targets, Object object,
                   unsigned &next, bool checksDTypes);
  Object evaluate(mlir::Attribute expr, mlir::ValueRange &operands);
  Object conform(Object object, mlir::Type type, bool checksDType = true);
  void report(mlir::Operation *op, const llvm::Twine &reason);

  const Lowerings &lowerings;
  RandomStreams &random;
  Storage storage{builder};
  /// That of the call whose decomposition is being lowered.
  const Retyping *enclosing = nullptr;
  trace::VariableCache variables;
  llvm::DenseMap<mlir::Value, Object> objects;
  llvm::SmallVector<mlir::Operation *> statements;
};

} // namespace sonde::trace_to_linalg

#endif // SONDE_REFERENCE_TRACETOLINALG_EVALUATOR_H
