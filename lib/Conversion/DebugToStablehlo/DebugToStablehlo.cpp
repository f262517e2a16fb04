//===- DebugToStablehlo.cpp - Computes a table in StableHLO ---------------===//

#include "Conversion/DebugToStablehlo/DebugToStablehlo.h"
#include "Conversion/DebugToStablehlo/Shards.h"
#include "Conversion/DebugToStablehlo/State.h"
#include "Conversion/DebugToStablehlo/Summarizer.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/bit.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::debug_to_stablehlo;

/// Returns `rows`, which are a part of the state, after one more hit of each.
static Value hitRows(HloBuilder &b, Value rows, Value summaries, Value clock) {
  Shape shape = getTensorType(rows).getShape();
  int64_t count = shape[0];
  Value last =
      b.reshape(b.slice(rows, {0, table::Last, 0}, {count, 1, shape[2]}),
                {count, shape[2]});
  auto getNew = [&](state::Column first, int64_t width) {
    return b.getColumns(summaries, first - state::Nans, width);
  };
  Value one = b.fill({count, 1}, b.getWordType(), 1), zero = b.fillLike(one, 0);
  Value range = b.map(
      "maximum",
      {b.bitcast(b.getColumns(last, state::NegatedLowest, 2), b.getF32Type()),
       b.bitcast(getNew(state::NegatedMin, 2), b.getF32Type())});
  Value hit =
      b.concatenate({b.map("add", {b.getColumns(last, state::Hit), one}),
                     b.broadcast(clock, {count, 1}, {}), zero,
                     b.bitcast(range, b.getWordType()), summaries},
                    1);

  // The other two snapshots take the first hit that has what they wait for.
  Value taken = b.reshape(
      b.slice(rows, {0, table::FirstWithNan, state::Hit}, {count, 2, 1}),
      {count, 2});
  Value wanted = b.concatenate({one, getNew(state::Nans, 2)}, 1),
        none = b.fillLike(wanted, 0);
  Value takes =
      b.map("and", {b.compare(wanted, "NE", none),
                    b.compare(b.concatenate({zero, taken}, 1), "EQ", none)});
  return b.select(b.broadcast(takes, shape, {0, 1}),
                  b.broadcast(hit, shape, {0, 2}), rows);
}

namespace {
/// Works out the columns that Table.h defines, for all rows and snapshots.
class ColumnBuilder {
public:
  ColumnBuilder(HloBuilder &builder, Value cells)
      : b(builder), cells(cells), wholes(b.convert(cells, b.getF32Type())),
        lows(b.convert(
            b.map("and", {cells, b.fillLike(cells, table::kLowModulus - 1)}),
            b.getF32Type())),
        floats(b.bitcast(cells, b.getF32Type())) {}

  Value run();

private:
  Value getFloat(state::Column column) { return b.getColumns(floats, column); }
  Value times(Value lhs, Value rhs) { return b.map("multiply", {lhs, rhs}); }
  void putCount(table::CountColumns to, int64_t from) {
    columns[to.whole] = b.getColumns(wholes, from);
    columns[to.low] = b.getColumns(lows, from);
  }
  void putMoments();

  HloBuilder &b;
  Value cells, wholes, lows, floats;
  SmallVector<Value> columns;
};
} // namespace

void ColumnBuilder::putMoments() {
  Value specials = b.map("add", {b.getColumns(cells, state::Nans),
                                 b.getColumns(cells, state::Infinities)});
  Value count = b.convert(
      b.map("subtract", {b.getColumns(cells, state::Elements), specials}),
      b.getF32Type());
  Value zero = b.fillLike(count, 0), two = b.fillLike(count, 2);
  auto average = [&](state::Column sum) {
    return b.map("divide", {getFloat(sum), count});
  };
  auto toDistance = [&](Value measured) {
    return times(times(measured, two), getFloat(state::HalfRange));
  };
  Value shift = average(state::Distances);
  Value variance =
      b.map("subtract", {average(state::Squares), times(shift, shift)});
  Value mean = b.map("add", {getFloat(state::Centre), toDistance(shift)});
  Value deviation =
      toDistance(b.map("sqrt", b.map("maximum", {variance, zero})));
  Value meanSquare =
      b.map("add", {times(mean, mean), times(deviation, deviation)});

  Value hasFinite = b.compare(count, "GT", zero);
  columns[table::Mean] = b.select(hasFinite, mean, zero);
  columns[table::Deviation] = b.select(hasFinite, deviation, zero);
  columns[table::Sum] = times(columns[table::Mean], count);
  columns[table::Squares] = b.select(hasFinite, times(meanSquare, count), zero);
}

Value ColumnBuilder::run() {
  size_t numSizes = getTensorType(cells).getDimSize(2) - state::NumColumns;
  columns.resize(table::getSizeColumns(numSizes).whole);
  static constexpr std::pair<table::Field, state::Column> counts[] = {
      {table::HitNumber, state::Hit},
      {table::Clock, state::Clock},
      {table::Nans, state::Nans},
      {table::Infinities, state::Infinities},
      {table::Zeros, state::Zeros},
      {table::NanOffset, state::NanOffset},
      {table::InfinityOffset, state::InfinityOffset},
      {table::Checksum, state::Checksum}};
  for (auto [to, from] : counts)
    putCount(table::getColumns(to), from);
  for (size_t size = 0; size < numSizes; ++size)
    putCount(table::getSizeColumns(size),
             static_cast<int64_t>(state::NumColumns + size));
  columns[table::Shard] = b.getColumns(wholes, state::Shard);
  columns[table::Lowest] = b.map("negate", getFloat(state::NegatedLowest));
  columns[table::Highest] = getFloat(state::Highest);
  columns[table::Min] = b.map("negate", getFloat(state::NegatedMin));
  columns[table::Max] = getFloat(state::Max);
  putMoments();
  return b.concatenate(columns, 2);
}

/// Returns the operand of an op whose result has each of its elements and no
/// other, or else null.
static Value getRearranged(Value value) {
  Operation *op = value.getDefiningOp();
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!op || !type || !type.hasStaticShape() || type.getNumElements() == 0)
    return nullptr;
  bool rearranges = llvm::is_contained<StringRef>({"stablehlo.broadcast_in_dim",
                                                   "stablehlo.reshape",
                                                   "stablehlo.transpose"},
                                                  op->getName().getStringRef());
  return rearranges ? op->getOperand(0) : nullptr;
}

/// Blame only passes through a rearranged result of an op, and so needs no
/// counts of its own for that.
static Value findStandInForBlame(Value value) {
  if (getElementTypeOrSelf(value).isInteger())
    return nullptr;
  Value source = value;
  while (Value operand = getRearranged(source))
    source = operand;
  Operation *maker = source.getDefiningOp();
  if (!maker)
    return value;
  if (maker->getName().getStringRef() != "stablehlo.constant")
    return source;
  auto properties =
      dyn_cast_or_null<DictionaryAttr>(maker->getPropertiesAsAttribute());
  auto numbers =
      properties ? properties.getAs<SplatElementsAttr>("value") : nullptr;
  bool isFinite = numbers && isa<FloatType>(numbers.getElementType()) &&
                  numbers.getSplatValue<APFloat>().isFinite();
  return isFinite ? nullptr : value;
}

namespace {
class StablehloTarget final : public lower_debug::TableTarget {
public:
  explicit StablehloTarget(bool isForBlame) : isForBlame(isForBlame) {}

  Value findStandIn(Value value) const override {
    return isForBlame ? findStandInForBlame(value) : value;
  }

  RankedTensorType getSummarizedType(Type type) const override {
    return debug_to_stablehlo::getSummarizedType(type);
  }

  Value buildSummary(ImplicitLocOpBuilder &builder, Value value,
                     const table::Manifest &manifest) override {
    HloBuilder b(builder);
    if (!value)
      return b.fill({1, countColumns(manifest) - state::Nans}, b.getWordType(),
                    0);
    // No call can see out of a function that is not registered.
    Operation *module =
        SymbolTable::getNearestSymbolTable(b.getBlock()->getParentOp());
    if (!module)
      return summarize(b, value, manifest.numSizes, isForBlame);
    func::FuncOp helper = getHelper(module, value.getType(), manifest.numSizes);
    return func::CallOp::create(b, helper, value).getResult(0);
  }

  RankedTensorType
  getStateType(MLIRContext *context,
               const table::Manifest &manifest) const override {
    return RankedTensorType::get(
        {static_cast<int64_t>(manifest.numRows), table::NumSnapshots,
         countColumns(manifest)},
        IntegerType::get(context, 32, IntegerType::Unsigned));
  }

  Value buildBlank(ImplicitLocOpBuilder &builder,
                   RankedTensorType type) const override {
    HloBuilder b(builder);
    Shape shape = type.getShape();
    Value noRange = b.fill({shape[0], shape[1], 2}, b.getWordType(),
                           llvm::bit_cast<uint32_t>(-INFINITY));
    return b.update(b.fill(shape, b.getWordType(), 0), noRange,
                    {0, 0, state::NegatedLowest});
  }

  Value addHits(ImplicitLocOpBuilder &builder, Value cells, int64_t firstRow,
                ValueRange summaries, uint32_t) const override {
    HloBuilder b(builder);
    Shape shape = getTensorType(cells).getShape();
    auto count = static_cast<int64_t>(summaries.size());
    Value clock =
        b.slice(cells, {table::kClockRow, table::Last, state::Hit}, {1, 1, 1});
    Value rows = hitRows(
        b, b.slice(cells, {firstRow, 0, 0}, {count, shape[1], shape[2]}),
        b.concatenate(llvm::to_vector(summaries), 0), b.reshape(clock, {}));
    return b.update(b.update(cells, rows, {firstRow, 0, 0}),
                    b.map("add", {clock, b.fillLike(clock, 1)}),
                    {table::kClockRow, table::Last, state::Hit});
  }

  Value finish(ImplicitLocOpBuilder &builder, Value cells,
               uint32_t fingerprint) const override {
    HloBuilder b(builder);
    cells = b.update(cells, b.fill({1, 1, 1}, b.getWordType(), fingerprint),
                     {table::kClockRow, table::Last, state::Clock});
    Value columns = ColumnBuilder(b, cells).run();
    Shape shape = getTensorType(columns).getShape();
    return b.reshape(columns, {shape[0], shape[1] * shape[2]});
  }

  bool canJoinShards(Operation *op) const override {
    return countShards(op).has_value();
  }
  Value joinShards(Operation *op) const override {
    return debug_to_stablehlo::joinShards(op);
  }

private:
  static int64_t countColumns(const table::Manifest &manifest) {
    return static_cast<int64_t>(state::NumColumns + manifest.numSizes);
  }
  func::FuncOp getHelper(Operation *module, Type type, size_t numSizes);

  bool isForBlame;
  SymbolTableCollection symbols;
  /// The values of one type share a function, which keeps the IR small.
  DenseMap<std::pair<Operation *, Type>, func::FuncOp> helpers;
};
} // namespace

func::FuncOp StablehloTarget::getHelper(Operation *module, Type type,
                                        size_t numSizes) {
  func::FuncOp &helper = helpers[{module, type}];
  if (helper)
    return helper;
  MLIRContext *context = module->getContext();
  Location loc = UnknownLoc::get(context);
  helper = func::FuncOp::create(
      loc, "sonde_summary_" + std::to_string(helpers.size()),
      FunctionType::get(context, type, {}));
  helper.setPrivate();
  HloBuilder b(ImplicitLocOpBuilder::atBlockEnd(loc, helper.addEntryBlock()));
  Value row = summarize(b, helper.getArgument(0), numSizes, isForBlame);
  func::ReturnOp::create(b, row);
  helper.setType(b.getFunctionType(type, row.getType()));
  symbols.getSymbolTable(module).insert(helper);
  return helper;
}

std::unique_ptr<lower_debug::TableTarget>
debug_to_stablehlo::createTarget(bool isForBlame) {
  return std::make_unique<StablehloTarget>(isForBlame);
}

LogicalResult debug_to_stablehlo::checkCanBuild(Operation *root) {
  MLIRContext *context = root->getContext();
  if (context->allowsUnregisteredDialects() ||
      context->getLoadedDialect("stablehlo"))
    return success();
  return emitError(
      root->getLoc(),
      "to=stablehlo needs that dialect, or --allow-unregistered-dialect");
}
