//===- LowerPacks.cpp - Lowers packs with dynamic tiles -------------------===//

#include "Reference/Codegen/LowerPacks.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

using ElementFn = function_ref<Value(ImplicitLocOpBuilder &, ValueRange)>;

/// Replaces `op` by a tensor with the shape of `destination`.
static void replaceByElements(RewriterBase &rewriter, Operation *op,
                              Value destination, ElementFn getElement) {
  rewriter.replaceOpWithNewOp<tensor::GenerateOp>(
      op, destination.getType(),
      tensor::createDynamicDimValues(rewriter, op->getLoc(), destination),
      [&](OpBuilder &nested, Location loc, ValueRange index) {
        ImplicitLocOpBuilder builder(loc, nested);
        tensor::YieldOp::create(builder, getElement(builder, index));
      });
}

/// Returns the element at `index`, or `padding` past the end of `tensor`.
static Value extractOrPad(ImplicitLocOpBuilder &builder, Value tensor,
                          ValueRange index, Value padding) {
  Value isInside =
      arith::ConstantOp::create(builder, builder.getBoolAttr(true));
  for (auto [dim, position] : llvm::enumerate(index))
    isInside = arith::AndIOp::create(
        builder, isInside,
        arith::CmpIOp::create(builder, arith::CmpIPredicate::ult, position,
                              tensor::DimOp::create(builder, tensor, dim)));
  auto extract = [&](OpBuilder &nested, Location loc) {
    Value element = tensor::ExtractOp::create(nested, loc, tensor, index);
    scf::YieldOp::create(nested, loc, element);
  };
  auto pad = [&](OpBuilder &nested, Location loc) {
    scf::YieldOp::create(nested, loc, padding);
  };
  return scf::IfOp::create(builder, isInside, extract, pad).getResult(0);
}

void sonde::codegen::lowerByElement(RewriterBase &rewriter, linalg::PackOp op) {
  SmallVector<Value> tiles = getValueOrCreateConstantIndexOp(
      rewriter, op.getLoc(), op.getMixedTiles());
  auto getElement = [&](ImplicitLocOpBuilder &builder,
                        ValueRange packed) -> Value {
    SmallVector<Value> index(packed.drop_back(tiles.size()));
    if (!op.getOuterDimsPerm().empty())
      applyPermutationToVector(index,
                               invertPermutationVector(op.getOuterDimsPerm()));
    for (auto [dim, tile, inTile] : llvm::zip_equal(
             op.getInnerDimsPos(), tiles, packed.take_back(tiles.size())))
      index[dim] = arith::AddIOp::create(
          builder, arith::MulIOp::create(builder, index[dim], tile), inTile);
    if (Value padding = op.getPaddingValue())
      return extractOrPad(builder, op.getSource(), index, padding);
    return tensor::ExtractOp::create(builder, op.getSource(), index);
  };
  replaceByElements(rewriter, op, op.getDest(), getElement);
}

void sonde::codegen::lowerByElement(RewriterBase &rewriter,
                                    linalg::UnPackOp op) {
  SmallVector<Value> tiles = getValueOrCreateConstantIndexOp(
      rewriter, op.getLoc(), op.getMixedTiles());
  auto getElement = [&](ImplicitLocOpBuilder &builder,
                        ValueRange index) -> Value {
    SmallVector<Value> packed(index), inTile;
    for (auto [dim, tile] : llvm::zip_equal(op.getInnerDimsPos(), tiles)) {
      packed[dim] = arith::DivUIOp::create(builder, index[dim], tile);
      inTile.push_back(arith::RemUIOp::create(builder, index[dim], tile));
    }
    if (!op.getOuterDimsPerm().empty())
      applyPermutationToVector(packed, op.getOuterDimsPerm());
    llvm::append_range(packed, inTile);
    return tensor::ExtractOp::create(builder, op.getSource(), packed);
  };
  replaceByElements(rewriter, op, op.getDest(), getElement);
}
