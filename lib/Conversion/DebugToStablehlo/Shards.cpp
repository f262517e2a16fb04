//===- Shards.cpp - A table on each shard ---------------------------------===//

#include "Conversion/DebugToStablehlo/Shards.h"
#include "Conversion/DebugToStablehlo/HloBuilder.h"
#include "Conversion/DebugToStablehlo/State.h"
#include "Conversion/LowerDebug/Table.h"
#include "Support/Rewrites.h"
#include "mlir/AsmParser/AsmParser.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::debug_to_stablehlo;

/// Shardy's attributes are read as text, as its dialect is not at hand.
static std::string printAttr(Operation *op, StringRef name) {
  std::string text;
  if (Attribute attr = op ? op->getAttr(name) : nullptr)
    llvm::raw_string_ostream(text) << attr;
  return text;
}

/// Returns `@name`, or a whole `mesh<...>`.
static std::string findMesh(Operation *op) {
  std::string text =
      printAttr(op, "out_shardings") + printAttr(op, "in_shardings");
  SmallVector<StringRef> groups;
  llvm::Regex("<(@[^,]+|mesh<[^>]*>),").match(text, &groups);
  return groups.empty() ? "" : groups[1].str();
}

/// Returns a list such as `"x", "y"`.
static std::string findAxes(Operation *op) {
  std::string text = printAttr(op, "manual_axes");
  return StringRef(text).split('{').second.rsplit('}').first.str();
}

std::optional<int64_t> debug_to_stablehlo::countShards(Operation *op) {
  std::string mesh = findMesh(op), axes = findAxes(op);
  if (StringRef name = mesh; name.consume_front("@"))
    mesh = printAttr(
        SymbolTable::lookupSymbolIn(op->getParentOfType<ModuleOp>(), name),
        "mesh");
  if (mesh.empty() || !op->getRegion(0).hasOneBlock())
    return std::nullopt;
  int64_t count = 1;
  for (StringRef axis : llvm::split(axes, ", ")) {
    int64_t size = 1;
    StringRef rest = StringRef(mesh).split(axis.str() + "=").second;
    if (!axis.empty() &&
        (rest.consumeInteger(10, size) || size < 1 || size > INT32_MAX / count))
      return std::nullopt;
    count *= size;
  }
  return count;
}

static void addSharding(Operation *op, StringRef name,
                        const std::string &sharding) {
  std::string text = printAttr(op, name);
  StringRef others = StringRef(text).split('[').second.rsplit(']').first;
  text = "#sdy.sharding_per_value<[" + others.str() +
         (others.empty() ? "" : ", ") + sharding + "]>";
  op->setAttr(name, parseAttribute(text, op->getContext()));
}

/// Among devices, XLA may compare words as signed numbers.
static constexpr double kNever = INT32_MAX;

/// Returns for each shard, row and snapshot a number that is least for the
/// shard to keep: the earliest, or for the last hit one with NaNs or
/// infinities.
static Value rankShards(HloBuilder &b, Value tables) {
  Value hit = b.getColumns(tables, state::Hit), zero = b.fillLike(hit, 0);
  auto lacks = [&](state::Column column) {
    return b.convert(b.compare(b.getColumns(tables, column), "EQ", zero),
                     b.getWordType());
  };
  Value lacksNans = lacks(state::Nans);
  Value plainness = b.map(
      "add", {b.map("add", {lacksNans, lacksNans}), lacks(state::Infinities)});
  Value isLast =
      b.compare(b.iota(getTensorType(hit).getShape(), 2), "EQ", zero);
  return b.select(
      b.compare(hit, "EQ", zero), b.fillLike(hit, kNever),
      b.select(isLast, plainness, b.getColumns(tables, state::Clock)));
}

/// The axes of `tables` are shard, row, snapshot and column.
static Value joinTables(HloBuilder &b, Value tables, Value before) {
  Shape shape = getTensorType(tables).getShape();
  Value ranks = rankShards(b, tables);
  Shape narrow = getTensorType(ranks).getShape();
  Value best =
      b.broadcast(b.reduce("minimum", ranks, kNever, 0), narrow, {1, 2, 3});
  Value shard = b.reduce("minimum",
                         b.select(b.compare(ranks, "EQ", best),
                                  b.iota(narrow, 0), b.fillLike(ranks, kNever)),
                         kNever, 0);
  Value isKept =
      b.compare(b.iota(shape, 0), "EQ", b.broadcast(shard, shape, {1, 2, 3}));
  Value table =
      b.reduce("add", b.select(isKept, tables, b.fillLike(tables, 0)), 0, 0);

  Value isNew = b.compare(b.getColumns(table, state::Hit), "NE",
                          b.getColumns(before, state::Hit));
  Value number = b.select(isNew, b.map("add", {shard, b.fillLike(shard, 1)}),
                          b.getColumns(before, state::Shard));
  table = b.update(table, number, {0, 0, state::Shard});

  // The counts of hits, the clock and the ranges are over all shards.
  auto getLast = [&](state::Column first) {
    return b.slice(tables, {0, 0, table::Last, first},
                   {shape[0], shape[1], 1, 2});
  };
  table = b.update(table, b.reduce("maximum", getLast(state::Hit), 0, 0),
                   {0, table::Last, state::Hit});
  Value range = b.reduce(
      "maximum", b.bitcast(getLast(state::NegatedLowest), b.getF32Type()),
      -INFINITY, 0);
  return b.update(table, b.bitcast(range, b.getWordType()),
                  {0, table::Last, state::NegatedLowest});
}

Value debug_to_stablehlo::joinShards(Operation *op) {
  int64_t count = *countShards(op);
  std::string mesh = findMesh(op);
  addSharding(op, "in_shardings", "<" + mesh + ", [{}, {}, {}]>");
  addSharding(op, "out_shardings",
              "<" + mesh + ", [{" + findAxes(op) + "}, {}, {}]>");
  Value before = op->getOperands().back();
  RankedTensorType type = getTensorType(before);
  Shape shape = type.getShape();
  op = addResult(op, type.clone({count * shape[0], shape[1], shape[2]}));

  HloBuilder b(ImplicitLocOpBuilder(op->getLoc(), op->getNextNode()));
  // The tables are small, so each device joins all of them.
  Attribute whole = parseAttribute("#sdy.sharding<" + mesh + ", [{}, {}, {}]>",
                                   op->getContext());
  Value stacked = op->getResults().back();
  stacked = b.OpBuilder::create(
                 b.getLoc(), b.getStringAttr("sdy.sharding_constraint"),
                 stacked, stacked.getType(), b.getNamedAttr("sharding", whole))
                ->getResult(0);
  Value tables = b.reshape(stacked, {count, shape[0], shape[1], shape[2]});
  return joinTables(b, tables, before);
}
