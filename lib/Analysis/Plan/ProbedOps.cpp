//===- ProbedOps.cpp - What a probed op does ------------------------------===//

#include "Analysis/Plan/ProbedOps.h"
#include "Analysis/Plan/ProbeData.h"
#include "Support/Walks.h"
#include "mlir/Dialect/Affine/IR/AffineMemoryOpInterfaces.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/VectorInterfaces.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::plan;
using trace::DebugOp;

Operation *plan::findProbedOp(DebugOp probe) {
  bool isPost = probe.getPhase() == trace::Phase::Post;
  Operation *op = probe;
  while (isPartOfProbe(op))
    op = isPost ? op->getPrevNode() : op->getNextNode();
  return op && op->getName().getIdentifier() == probe.getTargetAttr() ? op
                                                                      : nullptr;
}

/// A recorded call can say how its results follow from its operands.
static bool statesDependence(Operation *op, StringRef kind) {
  auto stated = op->getAttrOfType<StringAttr>("dependence");
  return isa<trace::SymbolOp>(op) && stated && stated == kind;
}

bool plan::onlyCopies(Operation *op) {
  if (statesDependence(op, "copy"))
    return true;
  if (auto linalg = dyn_cast<linalg::LinalgOp>(op)) {
    Block *body = linalg.getBlock();
    return llvm::all_of(
        body->getTerminator()->getOperands(), [&](Value yielded) {
          auto element = dyn_cast<BlockArgument>(yielded);
          return element && element.getOwner() == body &&
                 isa<ShapedType>(
                     linalg.getMatchingOpOperand(element)->get().getType());
        });
  }
  // Any other op that writes a buffer stores a part of it, and gives nothing.
  bool stores = op->getNumResults() == 0 && op->getNumRegions() == 0 &&
                llvm::any_of(op->getOperands(), [&](Value operand) {
                  return hasEffect<MemoryEffects::Write>(op, operand);
                });
  return stores || (isa<ViewLikeOpInterface>(op) && !isa<memref::ViewOp>(op)) ||
         isa<affine::AffineReadOpInterface, VectorTransferOpInterface,
             tensor::CastOp, tensor::CollapseShapeOp, tensor::ConcatOp,
             tensor::ExpandShapeOp, tensor::ExtractOp, tensor::ExtractSliceOp,
             tensor::InsertOp, tensor::InsertSliceOp, tensor::ReshapeOp,
             memref::CopyOp, memref::LoadOp, memref::StoreOp,
             bufferization::MaterializeInDestinationOp,
             bufferization::ToBufferOp, bufferization::ToTensorOp>(op);
}

static bool isElementwise(Operation *op) {
  auto linalg = dyn_cast<linalg::LinalgOp>(op);
  if (!linalg)
    return op->hasTrait<OpTrait::Elementwise>() ||
           statesDependence(op, "elementwise");
  return linalg.getNumReductionLoops() == 0 &&
         llvm::all_of(linalg.getIndexingMapsArray(),
                      [](AffineMap map) {
                        SmallVector<unsigned> repeated;
                        return map.isMinorIdentityWithBroadcasting(&repeated);
                      }) &&
         linalg.getBlock()->getOps<tensor::ExtractOp>().empty() &&
         linalg.getBlock()->getOps<memref::LoadOp>().empty();
}

bool plan::onlyAllocates(Operation *op) {
  if (auto alloc = dyn_cast_or_null<bufferization::AllocTensorOp>(op))
    return !alloc.getCopy();
  return isa_and_nonnull<tensor::EmptyOp, memref::AllocOp, memref::AllocaOp>(
      op);
}

bool plan::isOnlyOverwritten(OpOperand &operand) {
  auto linalg = dyn_cast<linalg::LinalgOp>(operand.getOwner());
  return linalg && !linalg.payloadUsesValueFromOperand(&operand);
}

static bool readsElements(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (isa<ShapedDimOpInterface, tensor::RankOp, memref::RankOp,
          memref::DeallocOp>(op) ||
      (isa<TensorType>(operand.get().getType()) &&
       onlyAllocates(operand.get().getDefiningOp())))
    return false;
  if (auto linalg = dyn_cast<linalg::LinalgOp>(op))
    return linalg.payloadUsesValueFromOperand(&operand);
  return !isa<BaseMemRefType>(operand.get().getType()) ||
         !(isa<ViewLikeOpInterface>(op) || isa<MemoryEffectOpInterface>(op)) ||
         hasEffect<MemoryEffects::Read>(op, operand.get());
}

/// A lowered call is all the ops between the probe's operands and its results.
static Dependence findDependence(DebugOp probe) {
  constexpr size_t kMaxOps = 64;
  SetVector<Operation *> ops;
  llvm::SmallDenseSet<Value> inputs(llvm::from_range, probe.getInputs());
  auto addProducer = [&](Value value) {
    if (!inputs.contains(value) && value.getDefiningOp() &&
        isa<ShapedType>(value.getType()) &&
        !onlyAllocates(value.getDefiningOp()))
      ops.insert(value.getDefiningOp());
  };
  if (Operation *op = findProbedOp(probe))
    ops.insert(op);
  else if (probe.getOutputs().empty() ||
           !llvm::all_of(probe.getOutputs().getTypes(),
                         llvm::IsaPred<ShapedType>))
    return Dependence::Any;
  llvm::for_each(probe.getOutputs(), addProducer);
  for (size_t index = 0; index < ops.size() && index < kMaxOps; ++index)
    llvm::for_each(ops[index]->getOperands(), addProducer);
  if (ops.size() > kMaxOps)
    return Dependence::Any;
  if (llvm::all_of(ops, onlyCopies))
    return Dependence::Copy;
  return llvm::all_of(ops, isElementwise) ? Dependence::Elementwise
                                          : Dependence::Any;
}

static bool endsInSelect(Operation *op) {
  auto linalg = dyn_cast<linalg::LinalgOp>(op);
  return linalg &&
         llvm::all_of(linalg.getBlock()->getTerminator()->getOperands(),
                      [](Value yielded) {
                        return isa_and_nonnull<SelectLikeOpInterface>(
                            yielded.getDefiningOp());
                      });
}

static void markAliases(DebugOp probe, ProbeInfo &info) {
  llvm::SmallDenseSet<Value> written;
  for (auto [operand, value] :
       llvm::zip_equal(probe.getOperands(), info.values))
    if (value.isWritten && isa<BaseMemRefType>(operand.getType()))
      written.insert(skipViews(operand));
  for (auto [operand, value] :
       llvm::zip_equal(probe.getOperands(), info.values))
    value.isAliased = !value.isWritten && written.contains(skipViews(operand));
}

/// An op that does not list its effects may have any.
template <typename Effect>
static bool hasEffectInside(Operation *loop, Value buffer) {
  return containsOp(loop, [&](Operation *op) {
    bool isOpaque = !isa<MemoryEffectOpInterface>(op) && !isPartOfProbe(op);
    return llvm::any_of(op->getOperands(), [&](Value operand) {
      return skipViews(operand) == skipViews(buffer) &&
             (isOpaque || hasEffect<Effect>(op, operand));
    });
  });
}

void plan::describeEffects(DebugOp probe, ProbeInfo &info) {
  Operation *op = findProbedOp(probe);
  Operation *loop = isa_and_nonnull<LoopLikeOpInterface>(op) ? op : nullptr;
  if (op && !llvm::equal(op->getOperands(), getObserved(probe.getInputs())))
    op = nullptr;
  if (info.isPost)
    info.dependence = findDependence(probe);
  if (info.isPost && info.numResults > 0)
    if (Operation *maker = probe.getOutputs()[0].getDefiningOp())
      info.receives = statesDependence(maker, "ranks");
  StringRef name =
      probe.getTarget().drop_front(probe.getTarget().rfind('.') + 1);
  info.selects = info.dependence == Dependence::Elementwise &&
                 probe.getInputs().size() >= 3 &&
                 (name == "select" || name == "where");
  info.masks = info.selects || name.starts_with("masked_fill") ||
               (op && endsInSelect(op));
  for (auto [index, value] : llvm::enumerate(info.values)) {
    if (index < info.numResults) {
      value.isWritten = !onlyAllocates(op);
      continue;
    }
    if (Value buffer = probe->getOperand(index);
        loop && !op && isa<BaseMemRefType>(buffer.getType())) {
      value.isRead = hasEffectInside<MemoryEffects::Read>(loop, buffer);
      value.isWritten = hasEffectInside<MemoryEffects::Write>(loop, buffer);
      continue;
    }
    OpOperand *operand =
        op ? &op->getOpOperand(index - info.numResults) : nullptr;
    value.isRead = !operand || readsElements(*operand);
    value.isWritten = operand &&
                      isa<BaseMemRefType>(operand->get().getType()) &&
                      hasEffect<MemoryEffects::Write>(op, operand->get());
    // In place, one buffer is both an input and the output.
    if (auto linalg = dyn_cast_or_null<linalg::LinalgOp>(op))
      value.isWritten &= linalg.isDpsInit(operand);
  }
  markAliases(probe, info);
}
