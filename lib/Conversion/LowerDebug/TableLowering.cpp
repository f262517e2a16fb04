//===- TableLowering.cpp - Lowers probes to a returned table --------------===//
//
// Probes that follow one another in a block, with no call, branch or loop that
// has probes between them, are hit equally often. Such a stretch updates the
// table once, and has one row for each value however many probes see it.
//
//===----------------------------------------------------------------------===//

#include "Conversion/LowerDebug/TableLowering.h"
#include "Analysis/Flow/Calls.h"
#include "Analysis/Plan/PlanJson.h"
#include "Conversion/LowerDebug/Threading.h"
#include "Dialect/Trace/Transforms/Snapshots.h"
#include "Support/Rewrites.h"
#include "Support/Signature.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::rules;
using namespace sonde::plan;
using namespace sonde::lower_debug;

namespace {
struct Stretch {
  size_t firstRow;
  /// What each row summarizes. The only row of a stretch may be null.
  SmallVector<OpOperand *> operands;
  Operation *lastProbe;
};

class TableLowering {
public:
  TableLowering(ModuleProbes &found, RuleMatcher &rules, TableTarget &target)
      : found(found), target(target),
        threader(found.module, rules, [&target](Operation *op) {
          return target.canJoinShards(op);
        }) {}

  FailureOr<std::string> run(bool returnsValues);

private:
  LogicalResult addProbes();
  void planBlock(Block &block);
  void addRows(size_t index, Stretch &stretch, DenseMap<Value, size_t> &rows);
  SmallVector<Value> buildSummaries(const Stretch &stretch);
  void returnValues(const Stretch &stretch);

  ModuleProbes &found;
  TableTarget &target;
  StateThreader threader;
  table::Manifest manifest;
  DenseMap<Operation *, size_t> kept;
  SetVector<Block *> blocks;
  std::vector<Stretch> stretches;
};
} // namespace

LogicalResult TableLowering::addProbes() {
  llvm::MapVector<Operation *, SmallVector<NamedProbe *>> blocked;
  for (auto [index, probe] : llvm::enumerate(found.probes)) {
    if (Operation *obstacle = threader.findObstacle(probe.op)) {
      blocked[obstacle].push_back(&probe);
      continue;
    }
    kept[probe.op] = index;
    blocks.insert(probe.op->getBlock());
    threader.addUser(probe.op);
  }
  for (auto &[obstacle, probes] : blocked) {
    InFlightDiagnostic diag = emitError(probes[0]->op.getLoc())
                              << "probe '" << probes[0]->name << "' ";
    if (probes.size() > 1)
      diag << "and " << probes.size() - 1 << " more ";
    diag << "cannot reach the table";
    diag.attachNote(obstacle->getLoc())
        << "it cannot pass through this '" << obstacle->getName() << "'; "
        << (isa<LoopLikeOpInterface>(obstacle)
                ? "trace-insert-debug{outermost=parallel} probes such a loop "
                  "from outside"
                : "the selectors of trace-insert-debug can leave those ops "
                  "out");
  }
  return success(blocked.empty());
}

/// A reshaped tensor has the same elements in the same order.
static Value skipReshapes(Value value) {
  while (isa_and_nonnull<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
             value.getDefiningOp()) &&
         cast<ShapedType>(value.getType()).hasStaticShape())
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

void TableLowering::addRows(size_t index, Stretch &stretch,
                            DenseMap<Value, size_t> &rows) {
  NamedProbe &probe = found.probes[index];
  table::Probe &entry = manifest.probes[index];
  entry.row = stretch.firstRow;
  for (auto [position, operand, info, layout] : llvm::enumerate(
           probe.op->getOpOperands(), entry.info.values, entry.values)) {
    Value value = operand.get(), standIn = target.findStandIn(value);
    if ((!info.isRead && !info.isWritten) || !standIn)
      continue;
    RankedTensorType type = target.getSummarizedType(value.getType());
    // Only its type would tell a later lowering where such a buffer is.
    if (auto buffer = dyn_cast<MemRefType>(value.getType());
        !type || (buffer && !buffer.getMemorySpace() &&
                  found.deviceBuffers.contains(value))) {
      warnOfNoData(probe, position, "tensor ops cannot read");
      continue;
    }
    size_t next = stretch.firstRow + stretch.operands.size();
    Value key = rows.contains(standIn) ? standIn : skipReshapes(value);
    layout.row = isa<MemRefType>(value.getType())
                     ? next
                     : rows.try_emplace(key, next).first->second;
    if (layout.row == next)
      stretch.operands.push_back(&operand);
    llvm::raw_string_ostream(layout.dtype) << type.getElementType();
    for (int64_t size : type.getShape())
      layout.shape.push_back(ShapedType::isDynamic(size) ? -1 : size);
    manifest.numSizes =
        std::max<size_t>(manifest.numSizes, type.getNumDynamicDims());
  }
}

void TableLowering::planBlock(Block &block) {
  std::optional<Stretch> stretch;
  DenseMap<Value, size_t> rows;
  for (Operation &op : block) {
    if (auto probe = kept.find(&op); probe != kept.end()) {
      if (!stretch)
        stretch = {manifest.numRows, {}, nullptr};
      stretch->lastProbe = &op;
      addRows(probe->second, *stretch, rows);
    }
    if (!stretch || (!threader.carries(&op) && &op != &block.back()))
      continue;
    if (stretch->operands.empty())
      stretch->operands.push_back(nullptr);
    manifest.numRows += stretch->operands.size();
    stretches.push_back(*std::exchange(stretch, std::nullopt));
    rows.clear();
  }
}

SmallVector<Value> TableLowering::buildSummaries(const Stretch &stretch) {
  return llvm::map_to_vector(stretch.operands, [&](OpOperand *operand) {
    Operation *probe = operand ? operand->getOwner() : stretch.lastProbe;
    ImplicitLocOpBuilder builder(probe->getLoc(), probe);
    if (operand && trace::needsSnapshot(*operand))
      builder.setInsertionPointAfterValue(operand->get());
    return target.buildSummary(builder, operand ? operand->get() : nullptr,
                               manifest);
  });
}

void TableLowering::returnValues(const Stretch &stretch) {
  Operation *function = stretch.lastProbe->getParentOp();
  if (!flow::isFunction(function) || !function->getRegion(0).hasOneBlock() ||
      threader.isCalled(function))
    return;
  Operation *end = getReturns(function).front();
  for (auto [index, operand] : llvm::enumerate(stretch.operands)) {
    if (!operand || !isa<RankedTensorType>(operand->get().getType()))
      continue;
    end->insertOperands(end->getNumOperands(), operand->get());
    appendResult(function, operand->get().getType());
    auto row = static_cast<int64_t>(stretch.firstRow + index);
    setLastResultAttr(function, kRowAttrName,
                      Builder(end).getI64IntegerAttr(row));
  }
}

static void markResult(Operation *entry, StringRef text) {
  Builder builder(entry);
  setLastResultAttr(entry, kManifestAttrName,
                    DenseElementsAttr::getFromRawBuffer(
                        RankedTensorType::get(text.size(), builder.getI8Type()),
                        ArrayRef(text.data(), text.size())));
  // Named results have gaps in their numbers, so this one's may be taken.
  if (auto known = dyn_cast<FunctionOpInterface>(entry);
      known && known.getNumResults() > 1 &&
      known.getResultAttr(0, kNameAttrName))
    setLastResultAttr(entry, kNameAttrName, builder.getStringAttr("table"));
}

static void printEntry(llvm::json::OStream &json, const table::Probe &probe) {
  printProbe(json, probe.info, [&](size_t index) {
    const table::ValueRow &value = probe.values[index];
    if (value.row == table::kClockRow)
      return;
    json.attribute("row", value.row);
    json.attribute("dtype", value.dtype);
    json.attribute("shape", value.shape);
  });
  json.attribute("row", probe.row);
}

static std::string printManifest(const table::Manifest &manifest) {
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::json::OStream json(os);
  json.object([&] {
    json.attribute("format", table::kFormatName);
    json.attribute("format_version", table::kFormatVersion);
    json.attribute("rows", manifest.numRows);
    json.attribute("columns", manifest.nameColumns());
    json.attributeArray("probes", [&] {
      for (const table::Probe &probe : manifest.probes)
        json.object([&] { printEntry(json, probe); });
    });
  });
  return text + '\n';
}

FailureOr<std::string> TableLowering::run(bool returnsValues) {
  for (ProbeInfo &info : found.infos) {
    table::Probe &probe = manifest.probes.emplace_back();
    probe.values.resize(info.values.size());
    probe.info = std::move(info);
  }
  if (failed(addProbes()))
    return failure();
  for (Block *block : blocks)
    planBlock(*block);

  // Threading replaces ops, and with them the values that the probes see.
  DenseMap<Operation *, std::pair<size_t, SmallVector<Value>>> updates;
  for (const Stretch &stretch : stretches)
    updates[stretch.lastProbe] = {stretch.firstRow, buildSummaries(stretch)};

  if (returnsValues)
    for (const Stretch &stretch : stretches)
      returnValues(stretch);

  RankedTensorType type =
      target.getStateType(found.module.getContext(), manifest);
  uint32_t fingerprint = manifest.getFingerprint();
  auto start = [&](ImplicitLocOpBuilder &builder) {
    return target.buildBlank(builder, type);
  };
  auto update = [&](Operation *probe, Value table) {
    auto entry = updates.find(probe);
    if (entry == updates.end())
      return table;
    ImplicitLocOpBuilder builder(probe->getLoc(), probe);
    return target.addHits(builder, table, entry->second.first,
                          entry->second.second, fingerprint);
  };
  auto finish = [&](ImplicitLocOpBuilder &builder, Value table) {
    return target.finish(builder, table, fingerprint);
  };
  auto joinShards = [&](Operation *op) { return target.joinShards(op); };
  SmallVector<Operation *> entries =
      threader.run({type, start, update, finish, joinShards});
  for (NamedProbe &probe : found.probes)
    probe.op.erase();

  std::string text = printManifest(manifest);
  for (Operation *entry : entries)
    markResult(entry, text);
  return text;
}

FailureOr<std::string> lower_debug::lowerToTable(ModuleProbes &probes,
                                                 RuleMatcher &rules,
                                                 TableTarget &target,
                                                 bool returnsValues) {
  return TableLowering(probes, rules, target).run(returnsValues);
}
