//===- DebugToLinalg.cpp - Computes a table in linalg ---------------------===//

#include "Conversion/DebugToLinalg/DebugToLinalg.h"
#include "Conversion/DebugToLinalg/Scalars.h"
#include "Conversion/DebugToLinalg/Summary.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::debug_to_linalg;
using namespace sonde::table;

namespace {
/// Builds the value of one cell of some rows.
struct CellBuilder : ScalarBuilder {
  CellBuilder(Location loc, OpBuilder &builder)
      : ScalarBuilder(loc, builder), row(linalg::IndexOp::create(*this, 0)),
        snapshot(linalg::IndexOp::create(*this, 1)),
        field(linalg::IndexOp::create(*this, 2)) {}

  Value read(Value tensor, ArrayRef<Value> place) {
    return tensor::ExtractOp::create(*this, tensor, place);
  }
  Value readLast(Value table, Value at, size_t column) {
    return read(table, {at, index(Last), index(static_cast<int64_t>(column))});
  }
  /// Returns the number of a row's hits, with `more` added.
  Value countHits(Value table, Value at, int64_t more) {
    CountColumns columns = getColumns(HitNumber);
    Value hits = restoreCount(readLast(table, at, columns.whole),
                              readLast(table, at, columns.low));
    return arith::AddIOp::create(*this, hits, integer(getI64Type(), more));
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
  auto getOld = [&](Field field) { return b.readLast(table, row, field); };
  auto getNew = [&](Field field) {
    return b.read(summaries, {b.row, b.index(field)});
  };
  Value isFirst = b.isZero(getOld(HitNumber));
  Value min = getNew(Min), max = getNew(Max);

  Value cell = b.read(summaries, {b.row, b.field});
  cell = b.putCount(cell, b.field, getColumns(HitNumber),
                    b.countHits(table, row, 1));
  cell = b.putCount(cell, b.field, getColumns(Clock),
                    b.countHits(table, b.index(kClockRow), 0));
  cell = b.put(cell, b.field, Lowest,
               b.select(isFirst, min, b.min(min, getOld(Lowest))));
  cell = b.put(cell, b.field, Highest,
               b.select(isFirst, max, b.max(max, getOld(Highest))));

  // The other two snapshots take the first hit that has what they wait for.
  Value old = b.read(table, {row, b.snapshot, b.field});
  Value count = b.select(b.is(b.snapshot, FirstWithNan), getNew(Nans),
                         getNew(Infinities));
  Value isFree = b.isZero(b.read(table, {row, b.snapshot, b.index(HitNumber)}));
  return b.select(b.is(b.snapshot, Last), cell,
                  b.select(b.isZero(count), old, b.select(isFree, cell, old)));
}

static Value buildClockCell(CellBuilder &b, Value table, uint32_t fingerprint) {
  Value cell = b.putCount(b.real(0), b.field, getColumns(HitNumber),
                          b.countHits(table, b.index(kClockRow), 1));
  return b.put(cell, b.field, Clock, b.real(fingerprint));
}

static Value insertRows(ImplicitLocOpBuilder &builder, Value rows, Value table,
                        int64_t firstRow) {
  auto get = [&](ArrayRef<int64_t> numbers) {
    return getAsIndexOpFoldResult(builder.getContext(), numbers);
  };
  return tensor::InsertSliceOp::create(
      builder, rows, table, get({firstRow, 0, 0}),
      get(cast<ShapedType>(rows.getType()).getShape()), get({1, 1, 1}));
}

namespace {
struct LinalgTarget final : lower_debug::TableTarget {
  RankedTensorType getSummarizedType(Type type) const override {
    return debug_to_linalg::getSummarizedType(type);
  }

  Value buildSummary(ImplicitLocOpBuilder &builder, Value value,
                     const Manifest &manifest) override {
    return debug_to_linalg::buildSummary(builder, value,
                                         manifest.countFields());
  }

  RankedTensorType getStateType(MLIRContext *context,
                                const Manifest &manifest) const override {
    return RankedTensorType::get({static_cast<int64_t>(manifest.numRows),
                                  NumSnapshots,
                                  static_cast<int64_t>(manifest.countFields())},
                                 Float64Type::get(context));
  }

  Value buildBlank(ImplicitLocOpBuilder &builder,
                   RankedTensorType type) const override {
    Value zero = arith::ConstantOp::create(builder, builder.getF64FloatAttr(0));
    Value empty = tensor::EmptyOp::create(builder, type, ValueRange());
    return linalg::FillOp::create(builder, zero, empty).result();
  }

  Value addHits(ImplicitLocOpBuilder &builder, Value table, int64_t firstRow,
                ValueRange summaries, uint32_t fingerprint) const override {
    auto type = cast<RankedTensorType>(table.getType());
    auto getRowsType = [&](int64_t count) {
      return type.clone({count, type.getDimSize(1), type.getDimSize(2)});
    };
    Value joined = builder.createOrFold<tensor::ConcatOp>(0, summaries);
    Value rows =
        buildRows(builder, getRowsType(summaries.size()), [&](CellBuilder &b) {
          return buildHitCell(b, table, firstRow, joined);
        });
    Value clock = buildRows(builder, getRowsType(1), [&](CellBuilder &b) {
      return buildClockCell(b, table, fingerprint);
    });
    return insertRows(builder, clock,
                      insertRows(builder, rows, table, firstRow), kClockRow);
  }

  Value finish(ImplicitLocOpBuilder &builder, Value table,
               uint32_t) const override {
    return tensor::CollapseShapeOp::create(
        builder, table, ArrayRef<ReassociationIndices>{{0}, {1, 2}});
  }
};
} // namespace

std::unique_ptr<lower_debug::TableTarget> debug_to_linalg::createTarget() {
  return std::make_unique<LinalgTarget>();
}

void debug_to_linalg::getDependentDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, complex::ComplexDialect,
                  linalg::LinalgDialect, math::MathDialect,
                  tensor::TensorDialect, vector::VectorDialect>();
}
