//===- InsertDebug.cpp - Puts probes around ops ---------------------------===//

#include "Analysis/Flow/Calls.h"
#include "Analysis/Plan/ForwardLines.h"
#include "Analysis/Plan/ProbeData.h"
#include "Analysis/Plan/Probes.h"
#include "Analysis/Rules/RuleMatcher.h"
#include "Dialect/Trace/IR/Expressions.h"
#include "Dialect/Trace/IR/Variables.h"
#include "Dialect/Trace/Transforms/LostOperands.h"
#include "Dialect/Trace/Transforms/PassState.h"
#include "Dialect/Trace/Transforms/ProbeNames.h"
#include "Dialect/Trace/Transforms/ProbeSelector.h"
#include "Dialect/Trace/Transforms/WholeLoops.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"

#include <map>

namespace sonde::trace {
#define GEN_PASS_DEF_INSERTDEBUGPASS
#include "sonde/Dialect/Trace/Transforms/Passes.h.inc"
} // namespace sonde::trace

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;
using namespace sonde::rules;

static bool isTerminator(Operation *op) {
  if (op->isRegistered() || op->getNextNode())
    return op->hasTrait<OpTrait::IsTerminator>();
  // An unregistered op ends its block. Unless the parent says that it has no
  // terminators, it is one wherever one is needed, or if it returns nothing.
  Operation *parent = op->getParentOp();
  return !parent->hasTrait<OpTrait::NoTerminator>() &&
         (parent->isRegistered() || !op->getParentRegion()->hasOneBlock() ||
          op->getNumResults() == 0 || op->getNumSuccessors() != 0);
}

/// Returns true for a function, a global and their like.
static bool isDeclaration(Operation *op) {
  return op->getNumOperands() == 0 && op->getNumResults() == 0 &&
         (op->getParentOp()->hasTrait<OpTrait::SymbolTable>() ||
          op->hasAttr(SymbolTable::getSymbolAttrName()));
}

/// Thunder names a fusion after its executor, and numbers it.
static bool isFusion(Operation *op) {
  auto call = dyn_cast<SymbolOp>(op);
  return call && (call.getCallee().starts_with("nvFusion") ||
                  call.getCallee().starts_with("TorchCompile"));
}

namespace {
/// The computing ops of a module. Those inside decompositions and kernels come
/// last, so that looking deeper renumbers nothing.
class Candidates {
public:
  struct Level {
    bool isInKernel = false;
    unsigned depth = 0;

    bool operator<(const Level &other) const {
      return std::tie(isInKernel, depth) <
             std::tie(other.isInKernel, other.depth);
    }
  };

  Candidates(Operation *root, RuleMatcher &rules, WholeLoops outermost)
      : rules(rules), outermost(outermost) {
    collect(root, {});
  }

  std::map<Level, std::vector<Operation *>> byLevel;
  SmallVector<DebugOp> existingProbes;
  /// The loops that are probed from outside, and the ops in them.
  DenseSet<Operation *> wholeLoops, enclosed;
  uint32_t size = 0;

private:
  void collect(Operation *parent, Level level) {
    if (rules.getRegionRole(parent) == RegionRole::Implicit)
      return;
    level.isInKernel |= rules.hasDeviceRegions(parent);
    level.depth += isa<SymbolOp>(parent);
    bool encloses = enclosed.contains(parent);
    if (!encloses && isWholeLoop(parent, outermost))
      encloses = wholeLoops.insert(parent).second;
    for (Region &region : parent->getRegions()) {
      for (Operation &op : region.getOps()) {
        if (encloses)
          enclosed.insert(&op);
        if (auto probe = dyn_cast<DebugOp>(op)) {
          existingProbes.push_back(probe);
        } else if (!isTerminator(&op) && !plan::isPartOfProbe(&op) &&
                   rules.isComputing(&op)) {
          if (!isDeclaration(&op)) {
            byLevel[level].push_back(&op);
            ++size;
          }
          if (op.getNumRegions() != 0)
            collect(&op, level);
        }
      }
    }
  }

  RuleMatcher &rules;
  WholeLoops outermost;
};
} // namespace

static DebugOp createProbe(Operation *op, Location loc, Phase phase,
                           ProbeName name, ValueRange captured,
                           LostOperands &lost) {
  ValueRange outputs;
  ArrayAttr outputExprs, inputExprs;
  SmallVector<Value, 4> inputs(op->getOperands());
  llvm::append_range(inputs, captured);
  auto symbol = dyn_cast<SymbolOp>(op);
  if (symbol)
    inputExprs = symbol.getArgumentsAttr();

  OpBuilder builder(op);
  if (phase == Phase::Post) {
    builder.setInsertionPointAfter(op);
    outputs = op->getResults();
    if (Attribute results = symbol ? getResultExpr(symbol, "None") : nullptr)
      outputExprs = getExprsOrNull(op->getContext(), results);
    llvm::erase_if(inputs, [&](Value input) { return lost.isLost(op, input); });
  }
  return DebugOp::create(builder, loc, phase, name, getDisplayName(op), outputs,
                         inputs, outputExprs, inputExprs);
}

/// Some ops limit what their regions hold. Asking their verifiers, and taking
/// the new probes out again where they object, needs no list of them.
static void removeRefusedProbes(Operation *root,
                                const DenseSet<Operation *> &hosts,
                                ArrayRef<DebugOp> added) {
  SmallVector<Operation *> innermostFirst;
  if (!llvm::all_of(hosts, llvm::IsaPred<func::FuncOp, SymbolOp>))
    root->walk([&](Operation *op) {
      if (hosts.contains(op) && !isa<func::FuncOp, SymbolOp>(op))
        innermostFirst.push_back(op);
    });

  DenseSet<Operation *> isNew;
  for (Operation *host : innermostFirst) {
    std::optional<std::string> complaint = plan::findComplaint(host);
    if (!complaint)
      continue;
    if (isNew.empty())
      isNew.insert_range(added);
    host->walk([&](DebugOp probe) {
      if (isNew.contains(probe))
        probe.erase();
    });
    emitWarning(host->getLoc())
        << "cannot probe inside '" << host->getName() << "': " << *complaint;
  }
}

namespace {
struct InsertDebugPass : trace::impl::InsertDebugPassBase<InsertDebugPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(insertProbes()))
      signalPassFailure();
  }

  LogicalResult insertProbes();

  PassState<RuleSet> loadedRules;
};
} // namespace

LogicalResult InsertDebugPass::insertProbes() {
  Location loc = getOperation()->getLoc();
  if (!pre && !post)
    return emitError(loc,
                     "trace-insert-debug has nothing to insert: both 'pre' "
                     "and 'post' are off");
  FailureOr<ProbeSelector> selector =
      ProbeSelector::create(loc, ops, functions, sources);
  RuleSet *ruleSet =
      loadedRules.get([&] { return RuleSet::load(&getContext(), ruleFiles); });
  if (failed(selector) || !ruleSet)
    return failure();

  RuleMatcher rules(*ruleSet);
  Candidates candidates(getOperation(), rules, outermost);
  std::vector<std::pair<Operation *, uint32_t>> selected;
  uint32_t number = 0;
  bool hasNested = false, hasKernels = false;
  for (auto &[level, levelOps] : candidates.byLevel) {
    hasNested |= level.depth > 0;
    hasKernels |= level.isInKernel;
    for (Operation *op : levelOps) {
      bool isInScope =
          (level.depth <= depth || (fusions && isFusion(op->getParentOp()))) &&
          (kernels || !level.isInKernel);
      // Every op counts, so that a name does not depend on the selection.
      ++number;
      if (isInScope && !candidates.enclosed.contains(op) &&
          selector->selects(op))
        selected.emplace_back(op, number);
    }
  }
  // A nested pass sees only a part of the program.
  bool isNested = !isa<ModuleOp>(getOperation());
  if (!isNested && failed(selector->checkAllMatched(loc)))
    return failure();
  if (!isNested && depth > 0 && !hasNested)
    emitWarning(loc,
                "selector depth matches nothing: no op has a decomposition");
  if (!isNested && kernels && !hasKernels)
    emitWarning(loc, "selector kernels matches nothing: no op has such a body");

  ProbeNamer namer(candidates.existingProbes, candidates.size,
                   isNested ? getProbeScope(getOperation()) : "");
  LostOperands lost(getOperation());
  plan::ForwardLines forwardLines;
  std::vector<DebugOp> added;
  DenseSet<Operation *> hosts;
  for (auto [op, opNumber] : selected) {
    Operation *parent = op->getParentOp();
    while (parent != getOperation() && hosts.insert(parent).second)
      parent = parent->getParentOp();
    auto [preName, postName] = namer.getNames(op, opNumber);
    Location probeLoc = isNested ? op->getLoc() : forwardLines.getProbeLoc(op);
    SmallVector<Value> captured;
    if (candidates.wholeLoops.contains(op))
      captured = findCapturedArrays(op);
    if (pre && preName)
      added.push_back(
          createProbe(op, probeLoc, Phase::Pre, preName, captured, lost));
    if (post && postName)
      added.push_back(
          createProbe(op, probeLoc, Phase::Post, postName, captured, lost));
  }
  removeRefusedProbes(getOperation(), hosts, added);
  plan::ProbeData data(rules);
  if (getContext().getLoadedDialect("sparse_tensor"))
    getOperation()->walk(
        [&](DebugOp probe) { data.convertSparseOperands(probe); });
  return success();
}
