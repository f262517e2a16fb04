//===- Launch.cpp - Launches with one flat range of threads ---------------===//

#include "Reference/Codegen/Nvptx/Launch.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::nvptx;

std::optional<int64_t> Box::getStaticCount() const {
  int64_t product = 1;
  for (Value size : sizes) {
    std::optional<int64_t> known = getConstantIntValue(size);
    if (!known || llvm::MulOverflow(product, *known, product))
      return std::nullopt;
  }
  return product;
}

Value Box::count(ImplicitLocOpBuilder &builder) const {
  Value product = arith::ConstantIndexOp::create(builder, 1);
  for (Value size : sizes)
    product = builder.createOrFold<arith::MulIOp>(product, size);
  return product;
}

SmallVector<Value> Box::getPoint(ImplicitLocOpBuilder &builder,
                                 Value number) const {
  // A GPU divides much faster in 32 bits.
  Type type = getStaticCount().value_or(INT64_MAX) <= INT32_MAX
                  ? Type(builder.getI32Type())
                  : builder.getIndexType();
  auto convert = [&](Value value, Type to) {
    return value.getType() == to
               ? value
               : builder.createOrFold<arith::IndexCastUIOp>(to, value);
  };
  number = convert(number, type);
  SmallVector<Value> point(sizes.size());
  for (size_t dim = sizes.size(); dim-- > 0;) {
    Value size = convert(sizes[dim], type);
    point[dim] = convert(
        dim == 0 ? number : builder.createOrFold<arith::RemUIOp>(number, size),
        builder.getIndexType());
    if (dim > 0)
      number = builder.createOrFold<arith::DivUIOp>(number, size);
  }
  return point;
}

void sonde::nvptx::buildLaunch(ImplicitLocOpBuilder &builder, Value numThreads,
                               function_ref<void(Value)> buildBody) {
  Value one = arith::ConstantIndexOp::create(builder, 1);
  Value blockSize = arith::ConstantIndexOp::create(builder, kThreadsInBlock);
  // The driver refuses a launch of no blocks.
  Value numBlocks = builder.createOrFold<arith::MaxUIOp>(
      builder.createOrFold<arith::CeilDivUIOp>(numThreads, blockSize), one);
  auto launch =
      gpu::LaunchOp::create(builder, numBlocks, one, one, blockSize, one, one);
  launch->setAttr(kFlatAttrName, builder.getUnitAttr());

  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(&launch.getBody().front());
  builder.setInsertionPoint(gpu::TerminatorOp::create(builder));
  Value thread = arith::AddIOp::create(
      builder,
      arith::MulIOp::create(builder, launch.getBlockIds().x, blockSize),
      launch.getThreadIds().x);
  Value isNeeded = arith::CmpIOp::create(builder, arith::CmpIPredicate::ult,
                                         thread, numThreads);
  builder.setInsertionPointToStart(
      scf::IfOp::create(builder, isNeeded, /*withElseRegion=*/false)
          .thenBlock());
  buildBody(thread);
}
