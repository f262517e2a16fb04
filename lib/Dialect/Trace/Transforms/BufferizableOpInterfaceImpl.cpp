//===- BufferizableOpInterfaceImpl.cpp - Bufferization of probes ----------===//

#include "sonde/Dialect/Trace/Transforms/BufferizableOpInterfaceImpl.h"
#include "Dialect/Trace/Transforms/Snapshots.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace sonde::trace;

namespace {
struct DebugOpModel
    : BufferizableOpInterface::ExternalModel<DebugOpModel, DebugOp> {
  bool bufferizesToMemoryRead(Operation *, OpOperand &operand,
                              const AnalysisState &) const {
    return !needsSnapshot(operand);
  }

  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return false;
  }

  AliasingValueList getAliasingValues(Operation *, OpOperand &,
                                      const AnalysisState &) const {
    return {};
  }

  LogicalResult resolveConflicts(Operation *op, RewriterBase &rewriter,
                                 const AnalysisState &,
                                 const BufferizationState &) const {
    OpBuilder::InsertionGuard guard(rewriter);
    for (OpOperand &operand : op->getOpOperands())
      if (needsSnapshot(operand))
        rewriter.modifyOpInPlace(
            op, [&] { operand.set(createSnapshot(rewriter, operand.get())); });
    return success();
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    for (OpOperand &operand : op->getOpOperands()) {
      if (!isa<TensorType>(operand.get().getType()))
        continue;
      FailureOr<Value> buffer =
          getBuffer(rewriter, operand.get(), options, state);
      if (failed(buffer))
        return failure();
      rewriter.modifyOpInPlace(op, [&] { operand.set(*buffer); });
    }
    return success();
  }
};
} // namespace

void sonde::trace::registerBufferizableOpInterfaceExternalModels(
    DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, TraceDialect *) {
    DebugOp::attachInterface<DebugOpModel>(*context);
  });
}
