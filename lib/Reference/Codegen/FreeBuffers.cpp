//===- FreeBuffers.cpp - Frees the buffers of a function ------------------===//
//
// Upstream's pass frees at the end of a block, in time that is quadratic in its
// length. Straight-line code needs neither, as every owner is known.
//
//===----------------------------------------------------------------------===//

#include "Reference/Codegen/FreeBuffers.h"
#include "Support/Walks.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using sonde::isBuffer;

static bool givesOwnedBuffers(Operation *op) {
  return isa<memref::AllocOp, CallOpInterface>(op) &&
         !op->hasAttr(bufferization::BufferizationDialect::kManualDeallocation);
}

static bool isStraightLine(func::FuncOp function) {
  auto isSimple = [&](Operation *op) {
    return llvm::none_of(op->getResults(), isBuffer) ||
           (isa<UnrealizedConversionCastOp>(op) &&
            llvm::none_of(op->getOperands(), isBuffer)) ||
           isa<ViewLikeOpInterface, memref::AllocaOp, memref::GetGlobalOp>(
               op) ||
           (isa<memref::AllocOp, func::CallOp>(op) &&
            op->getParentOp() == function);
  };
  return function.getBody().hasOneBlock() &&
         !sonde::containsOp(function, std::not_fn(isSimple));
}

static void insertDeallocations(Block &body) {
  // For each view, the buffer that has to be freed.
  DenseMap<Value, Value> owners;
  llvm::MapVector<Value, Operation *> lastUses;
  for (Operation &op : body.without_terminator()) {
    op.walk([&](Operation *user) {
      for (Value operand : user->getOperands())
        if (Value owner = owners.lookup(operand))
          lastUses[owner] = &op;
    });
    auto view = dyn_cast<ViewLikeOpInterface>(op);
    for (Value result : op.getResults()) {
      if (!isBuffer(result))
        continue;
      Value owner = view ? owners.lookup(view.getViewSource()) : nullptr;
      if (givesOwnedBuffers(&op))
        lastUses[owner = result] = &op;
      owners[result] = owner;
    }
  }

  Operation *end = body.getTerminator();
  OpBuilder builder(end);
  DenseSet<Value> returned;
  for (OpOperand &operand : end->getOpOperands()) {
    Value owner = owners.lookup(operand.get());
    if (isBuffer(operand.get()) && (!owner || !returned.insert(owner).second))
      operand.set(bufferization::CloneOp::create(builder, end->getLoc(),
                                                 operand.get()));
  }
  for (auto [buffer, lastUse] : lastUses) {
    if (returned.contains(buffer))
      continue;
    builder.setInsertionPointAfter(lastUse);
    memref::DeallocOp::create(builder, buffer.getLoc(), buffer);
  }
}

static bool needsFrees(Operation *op) {
  return isa<func::ReturnOp>(op) ? llvm::any_of(op->getOperands(), isBuffer)
                                 : givesOwnedBuffers(op) &&
                                       llvm::any_of(op->getResults(), isBuffer);
}

LogicalResult sonde::codegen::freeAtLastUses(func::FuncOp function) {
  if (!containsOp(function, needsFrees))
    return success();
  if (!isStraightLine(function))
    return failure();
  insertDeallocations(function.front());
  return success();
}

void sonde::codegen::separateResults(func::FuncOp function) {
  BufferViewFlowAnalysis flow(function);
  for (auto end : function.getOps<func::ReturnOp>()) {
    OpBuilder builder(end);
    DenseSet<Value> returned;
    for (OpOperand &operand : end->getOpOperands()) {
      if (!isBuffer(operand.get()))
        continue;
      BufferViewFlowAnalysis::ValueSetT sources =
          flow.resolveReverse(operand.get());
      if (llvm::any_of(sources,
                       [&](Value source) { return returned.contains(source); }))
        operand.set(bufferization::CloneOp::create(builder, end.getLoc(),
                                                   operand.get()));
      else
        returned.insert_range(sources);
    }
  }
}
