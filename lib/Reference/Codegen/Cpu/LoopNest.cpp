//===- LoopNest.cpp - A linalg op as loops over strided memory ------------===//

#include "Reference/Codegen/Cpu/LoopNest.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using sonde::cpu::LoopNest;

/// Returns `sum + lhs * rhs`.
static OpFoldResult addProduct(ImplicitLocOpBuilder &builder, OpFoldResult sum,
                               OpFoldResult lhs, OpFoldResult rhs) {
  if (isZeroInteger(lhs) || isZeroInteger(rhs))
    return sum;
  if (auto known = getConstantIntValues({sum, lhs, rhs}))
    return builder.getIndexAttr((*known)[0] + (*known)[1] * (*known)[2]);
  SmallVector<Value> values = getValueOrCreateConstantIndexOp(
      builder, builder.getLoc(), {sum, lhs, rhs});
  return builder.createOrFold<arith::AddIOp>(
      values[0], builder.createOrFold<arith::MulIOp>(values[1], values[2]));
}

static bool isEvenlySpaced(linalg::LinalgOp op, OpOperand &operand) {
  auto type = dyn_cast<MemRefType>(operand.get().getType());
  if (!type)
    return op.isScalar(&operand);
  bool isLinear = true;
  for (AffineExpr index : op.getMatchingIndexingMap(&operand).getResults())
    index.walk([&](AffineExpr part) {
      isLinear &= part.isPureAffine() && !isa<AffineSymbolExpr>(part) &&
                  (!isa<AffineBinaryOpExpr>(part) ||
                   part.getKind() <= AffineExprKind::Mul);
    });
  return isLinear && type.isStrided() && !type.getMemorySpace();
}

/// Returns the strides of a buffer, followed by its offset.
static SmallVector<OpFoldResult> getLayout(ImplicitLocOpBuilder &builder,
                                           Value buffer) {
  auto [known, offset] =
      cast<MemRefType>(buffer.getType()).getStridesAndOffset();
  known.push_back(offset);
  if (ShapedType::isStaticShape(known))
    return getAsIndexOpFoldResult(builder.getContext(), known);
  auto metadata = memref::ExtractStridedMetadataOp::create(builder, buffer);
  SmallVector<OpFoldResult> layout = metadata.getConstifiedMixedStrides();
  layout.push_back(metadata.getConstifiedMixedOffset());
  return layout;
}

/// Returns true if `outer` goes on where `inner` ends, in every operand.
static bool canJoin(const LoopNest::Loop &outer, const LoopNest::Loop &inner) {
  std::optional<int64_t> size = getConstantIntValue(inner.size);
  return size && outer.isParallel == inner.isParallel &&
         llvm::equal(outer.strides, inner.strides,
                     [&](OpFoldResult far, OpFoldResult near) {
                       std::optional<int64_t> step = getConstantIntValue(near);
                       return step && isConstantIntValue(far, *step * *size);
                     });
}

std::optional<LoopNest> LoopNest::get(linalg::LinalgOp op) {
  if (!llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
        return isEvenlySpaced(op, operand);
      }))
    return std::nullopt;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  OpFoldResult zero = builder.getIndexAttr(0);
  SmallVector<Range, 4> ranges = op.createLoopRanges(builder, op.getLoc());
  SmallVector<Loop> loops;
  for (auto [dim, kind] : llvm::enumerate(op.getIteratorTypesArray())) {
    loops.push_back({ranges[dim].size,
                     SmallVector<OpFoldResult>(op->getNumOperands(), zero),
                     kind == utils::IteratorType::parallel,
                     static_cast<unsigned>(dim)});
  }

  LoopNest nest;
  nest.offsets.resize(op->getNumOperands(), zero);
  for (auto [number, operand] : llvm::enumerate(op->getOpOperands())) {
    if (op.isScalar(&operand))
      continue;
    SmallVector<OpFoldResult> layout = getLayout(builder, operand.get());
    AffineMap map = op.getMatchingIndexingMap(&operand);
    SmallVector<int64_t> point(loops.size());
    SmallVector<int64_t> origin(map.compose(point));
    OpFoldResult &offset = nest.offsets[number] = layout.pop_back_val();
    for (auto [stride, start] : llvm::zip_equal(layout, origin))
      offset = addProduct(builder, offset, stride, builder.getIndexAttr(start));
    for (Loop &loop : loops) {
      point[loop.dim] = 1;
      for (auto [stride, start, next] :
           llvm::zip_equal(layout, origin, map.compose(point)))
        loop.strides[number] = addProduct(builder, loop.strides[number], stride,
                                          builder.getIndexAttr(next - start));
      point[loop.dim] = 0;
    }
  }

  bool readsIndices = false;
  op->walk([&](linalg::IndexOp) { readsIndices = true; });
  for (Loop &loop : loops) {
    if (isOneInteger(loop.size))
      continue;
    if (!readsIndices && !nest.loops.empty() &&
        canJoin(nest.loops.back(), loop))
      loop.size =
          addProduct(builder, zero, nest.loops.pop_back_val().size, loop.size);
    nest.loops.push_back(loop);
  }
  return nest;
}

void LoopNest::chooseInnermost() {
  auto countJumps = [](const Loop &loop) {
    return llvm::count_if(loop.strides, [](OpFoldResult stride) {
      return !isZeroInteger(stride) && !isOneInteger(stride);
    });
  };
  if (loops.empty())
    return;
  Loop *best = &loops.back();
  for (Loop &loop : loops)
    if (loop.isParallel && countJumps(loop) < countJumps(*best))
      best = &loop;
  std::rotate(best, best + 1, loops.end());
}
