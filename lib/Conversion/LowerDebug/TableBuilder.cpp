//===- TableBuilder.cpp - Builds the ops that keep the table --------------===//

#include "Conversion/LowerDebug/TableBuilder.h"
#include "Support/MlirVersions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::record::table;

TableBuilder::TableBuilder(const Manifest &manifest, MLIRContext *context)
    : type(RankedTensorType::get({static_cast<int64_t>(manifest.numRows),
                                  NumSnapshots,
                                  static_cast<int64_t>(manifest.countFields())},
                                 Float64Type::get(context))),
      fingerprint(manifest.getFingerprint()) {}

Value TableBuilder::buildBlank(ImplicitLocOpBuilder &builder) const {
  Value zero = arith::ConstantOp::create(builder, builder.getF64FloatAttr(0));
  Value empty = tensor::EmptyOp::create(builder, type, ValueRange());
  return linalg::FillOp::create(builder, zero, empty).result();
}

Value TableBuilder::flatten(ImplicitLocOpBuilder &builder, Value table) const {
  return tensor::CollapseShapeOp::create(
      builder, table, ArrayRef<ReassociationIndices>{{0}, {1, 2}});
}

namespace {
/// Builds the value of one cell of some rows.
struct CellBuilder : ImplicitLocOpBuilder {
  CellBuilder(Location loc, OpBuilder &builder)
      : ImplicitLocOpBuilder(loc, builder),
        row(linalg::IndexOp::create(*this, 0)),
        snapshot(linalg::IndexOp::create(*this, 1)),
        field(linalg::IndexOp::create(*this, 2)) {}

  Value index(int64_t number) {
    return compat::create<arith::ConstantIndexOp>(*this, number);
  }
  Value number(double number) {
    return arith::ConstantOp::create(*this, getF64FloatAttr(number));
  }
  Value read(Value tensor, ArrayRef<Value> place) {
    return tensor::ExtractOp::create(*this, tensor, place);
  }
  Value is(Value axis, int64_t position) {
    return arith::CmpIOp::create(*this, arith::CmpIPredicate::eq, axis,
                                 index(position));
  }
  Value isZero(Value cell) {
    return arith::CmpFOp::create(*this, arith::CmpFPredicate::OEQ, cell,
                                 number(0));
  }
  Value select(Value condition, Value whenTrue, Value whenFalse) {
    return arith::SelectOp::create(*this, condition, whenTrue, whenFalse);
  }
  Value increment(Value cell) {
    return arith::AddFOp::create(*this, cell, number(1));
  }

  /// The row counts from the first of those that are built.
  Value row, snapshot, field;
};
} // namespace

static Value buildRows(ImplicitLocOpBuilder &builder, RankedTensorType type,
                       function_ref<Value(CellBuilder &)> buildCell) {
  Value empty = tensor::EmptyOp::create(builder, type, ValueRange());
  return linalg::GenericOp::create(
             builder, type, ValueRange(), empty,
             builder.getMultiDimIdentityMap(3),
             SmallVector<utils::IteratorType>(3, utils::IteratorType::parallel),
             [&](OpBuilder &nested, Location loc, ValueRange) {
               CellBuilder cell(loc, nested);
               linalg::YieldOp::create(cell, buildCell(cell));
             })
      .getResult(0);
}

static Value buildHitCell(CellBuilder &b, Value table, int64_t firstRow,
                          Value summaries) {
  Value row = arith::AddIOp::create(b, b.row, b.index(firstRow));
  auto getOld = [&](Field field) {
    return b.read(table, {row, b.index(Last), b.index(field)});
  };
  auto getNew = [&](Field field) {
    return b.read(summaries, {b.row, b.index(field)});
  };
  Value hits = getOld(HitNumber), isFirst = b.isZero(hits);
  Value min = getNew(Min), max = getNew(Max);
  Value clock =
      b.read(table, {b.index(kClockRow), b.index(Last), b.index(HitNumber)});
  Value cell = b.read(summaries, {b.row, b.field});
  for (auto [field, value] :
       {std::pair(HitNumber, b.increment(hits)),
        {Clock, clock},
        {Lowest, b.select(isFirst, min,
                          arith::MinimumFOp::create(b, min, getOld(Lowest)))},
        {Highest,
         b.select(isFirst, max,
                  arith::MaximumFOp::create(b, max, getOld(Highest)))}})
    cell = b.select(b.is(b.field, field), value, cell);

  Value old = b.read(table, {row, b.snapshot, b.field});
  Value count = b.select(b.is(b.snapshot, FirstWithNan), getNew(Nans),
                         getNew(Infinities));
  Value isFree = b.isZero(b.read(table, {row, b.snapshot, b.index(HitNumber)}));
  return b.select(b.is(b.snapshot, Last), cell,
                  b.select(b.isZero(count), old, b.select(isFree, cell, old)));
}

Value TableBuilder::addHits(ImplicitLocOpBuilder &builder, Value table,
                            int64_t firstRow, ValueRange summaries) const {
  auto getRowsType = [&](int64_t count) {
    return type.clone({count, type.getDimSize(1), type.getDimSize(2)});
  };
  Value joined = builder.createOrFold<tensor::ConcatOp>(0, summaries);
  Value rows =
      buildRows(builder, getRowsType(summaries.size()), [&](CellBuilder &b) {
        return buildHitCell(b, table, firstRow, joined);
      });
  Value clock = buildRows(builder, getRowsType(1), [&](CellBuilder &b) {
    Value time =
        b.read(table, {b.index(kClockRow), b.snapshot, b.index(HitNumber)});
    return b.select(
        b.is(b.field, HitNumber), b.increment(time),
        b.select(b.is(b.field, Clock), b.number(fingerprint), b.number(0)));
  });

  auto get = [&](ArrayRef<int64_t> numbers) {
    return getAsIndexOpFoldResult(builder.getContext(), numbers);
  };
  for (auto [slice, row] : {std::pair(rows, firstRow), {clock, kClockRow}})
    table = tensor::InsertSliceOp::create(
        builder, slice, table, get({row, 0, 0}),
        get(cast<ShapedType>(slice.getType()).getShape()), get({1, 1, 1}));
  return table;
}
