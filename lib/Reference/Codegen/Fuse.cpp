//===- Fuse.cpp - Fuses linalg ops ----------------------------------------===//
//
// A probe is a use, so it keeps its value from being fused away. It must not
// change a result, though, and the order of a sum depends on the loop that it
// is in. So views are folded into every user, whatever else reads them, and
// nothing else is ever fused into a reduction.
//
//===----------------------------------------------------------------------===//

#include "Reference/Codegen/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace sonde::codegen {
#define GEN_PASS_DEF_FUSEPASS
#include "Reference/Codegen/Passes.h.inc"
} // namespace sonde::codegen

using namespace mlir;
using namespace sonde;
using linalg::GenericOp;

/// Larger kernels spill registers, and are less often alike.
static constexpr size_t kMaxOps = 48, kMaxInputs = 12;

/// Returns true if `op` only repeats, moves or fills in elements.
static bool isView(GenericOp producer, GenericOp, OpOperand &) {
  return llvm::hasSingleElement(*producer.getBody());
}

/// Returns true if fusing computes each element of `producer` once, as before.
static bool isComputedOnce(GenericOp producer, GenericOp consumer,
                           OpOperand &operand) {
  if (!producer->hasOneUse() || producer->getBlock() != consumer->getBlock() ||
      consumer.getNumReductionLoops() > 0 ||
      producer.getNumDpsInputs() + consumer.getNumDpsInputs() >
          static_cast<int64_t>(kMaxInputs) ||
      producer.getBody()->getOperations().size() +
              consumer.getBody()->getOperations().size() >
          kMaxOps)
    return false;
  AffineMap map = consumer.getMatchingIndexingMap(&operand);
  for (auto [loop, size] : llvm::enumerate(consumer.getStaticLoopRanges()))
    if (size != 1 && !map.isFunctionOfDim(loop))
      return false;
  return map.isProjectedPermutation(/*allowZeroInResults=*/true);
}

using Criterion = bool (*)(GenericOp, GenericOp, OpOperand &);

static OpOperand *findFusable(GenericOp consumer, Criterion isWorthFusing) {
  for (OpOperand *operand : consumer.getDpsInputOperands()) {
    auto producer = operand->get().getDefiningOp<GenericOp>();
    if (producer && producer.getNumResults() == 1 &&
        isWorthFusing(producer, consumer, *operand) &&
        !producer.isInitTensor(producer.getDpsInitOperand(0)) &&
        isMemoryEffectFree(producer) &&
        llvm::all_of(*producer.getBody(),
                     [](Operation &op) { return op.getNumRegions() == 0; }) &&
        linalg::areElementwiseOpsFusable(operand))
      return operand;
  }
  return nullptr;
}

/// Visits each op once. A greedy driver would also fold the fused bodies, and
/// folding rounds differently from the code that runs.
static void fuseAll(Operation *root, Criterion isWorthFusing) {
  IRRewriter rewriter(root->getContext());
  root->walk([&](GenericOp consumer) {
    if (!consumer.hasPureTensorSemantics() || !isMemoryEffectFree(consumer))
      return;
    while (true) {
      rewriter.setInsertionPoint(consumer);
      consumer = linalg::deduplicateOperandsAndRemoveDeadResults(
                     rewriter, consumer, /*removeOutputs=*/false)
                     .value_or(consumer);
      OpOperand *operand = findFusable(consumer, isWorthFusing);
      if (!operand)
        return;
      // With other users, the producer's value would become one more result.
      Operation *producer = operand->get().getDefiningOp();
      rewriter.setInsertionPoint(consumer);
      Operation *copy = rewriter.clone(*producer);
      operand->set(copy->getResult(0));
      auto fusion = linalg::fuseElementwiseOps(rewriter, operand);
      if (failed(fusion))
        return;
      rewriter.replaceOp(consumer, fusion->fusedOp->getResults().take_back(
                                       consumer.getNumResults()));
      consumer = cast<GenericOp>(fusion->fusedOp);
      rewriter.eraseOp(copy);
      if (producer->use_empty())
        rewriter.eraseOp(producer);
    }
  });
}

/// A probe takes any strides, so it can read a view in its source's buffer.
static void observeInPlace(bufferization::ToBufferOp op) {
  auto view = op.getTensor().getDefiningOp<GenericOp>();
  auto type = dyn_cast<MemRefType>(op.getType());
  if (!view || !type || !op.getReadOnly() || !type.hasStaticShape() ||
      type != bufferization::getMemRefTypeWithFullyDynamicLayout(
                  cast<TensorType>(op.getTensor().getType())) ||
      view.getNumDpsInputs() != 1 || view.getNumResults() != 1 ||
      view.getBody()->getTerminator()->getOperand(0) !=
          view.getBody()->getArgument(0) ||
      !view.getIndexingMapsArray()[0].isProjectedPermutation(
          /*allowZeroInResults=*/true) ||
      !view.getIndexingMapsArray()[1].isIdentity() ||
      view.getNumReductionLoops() > 0 ||
      !isa<TensorType>(view.getInputs()[0].getType()))
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value source = view.getInputs()[0];
  auto layout = memref::ExtractStridedMetadataOp::create(
      builder, bufferization::ToBufferOp::create(
                   builder,
                   bufferization::getMemRefTypeWithFullyDynamicLayout(
                       cast<TensorType>(source.getType())),
                   source, /*read_only=*/true));
  SmallVector<OpFoldResult> strides(
      type.getRank(), arith::ConstantIndexOp::create(builder, 0).getResult());
  for (auto [index, stride] : llvm::zip_equal(
           view.getIndexingMapsArray()[0].getResults(), layout.getStrides()))
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      strides[loop.getPosition()] = stride;
  op.replaceAllUsesWith(
      memref::ReinterpretCastOp::create(
          builder, type, layout.getBaseBuffer(), layout.getOffset(),
          getAsIndexOpFoldResult(op.getContext(), type.getShape()), strides)
          .getResult());
  op.erase();
  if (view->use_empty())
    view.erase();
}

/// An output that is only overwritten would count as a use of its producer.
static void forgetUnreadOutputs(GenericOp op) {
  OpBuilder builder(op);
  for (OpOperand &output : op.getDpsInitsMutable()) {
    auto type = dyn_cast<RankedTensorType>(output.get().getType());
    if (type && type.hasStaticShape() &&
        !op.payloadUsesValueFromOperand(&output) &&
        op.getMatchingIndexingMap(&output).isPermutation() &&
        !output.get().getDefiningOp<tensor::EmptyOp>())
      output.set(
          tensor::EmptyOp::create(builder, op.getLoc(), type, ValueRange()));
  }
}

namespace {
struct FusePass : sonde::codegen::impl::FusePassBase<FusePass> {
  void runOnOperation() override {
    getOperation().walk(forgetUnreadOutputs);
    fuseAll(getOperation(), isView);
    getOperation().walk(observeInPlace);
    fuseAll(getOperation(), isComputedOnce);
  }
};
} // namespace
