//===- SyncSites.cpp - The ops at which the host waits --------------------===//

#include "Analysis/HostSync/SyncSites.h"
#include "Analysis/Rules/TorchCalls.h"
#include "Support/Walks.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;
using namespace sonde::rules;
using namespace sonde::sequences;
using namespace sonde::host_sync;

SyncAnalysis::SyncAnalysis(Operation *root, const RuleSet &ruleSet,
                           const HostSyncOptions &options)
    : rules(ruleSet), flow(root, rules), control(flow.getCallIndex(), rules),
      root(root) {
  // Placement needs all that is known of sequences, so that is solved first.
  // Neither analysis can fail.
  const SequenceAnalysis *sequences = nullptr;
  if (containsOp(root, llvm::IsaPred<UnpackSequenceOp>)) {
    sequences = sequenceSolver.load<SequenceAnalysis>(flow);
    (void)sequenceSolver.initializeAndRun(root);
  }
  placement = placementSolver.load<PlacementAnalysis>(flow, sequences, control,
                                                      rules, options);
  (void)placementSolver.initializeAndRun(root);
}

Value SyncAnalysis::findOnDevice(Operation *op, ValueRange values) {
  for (Value value : values)
    if (placement->getOrigin(value) &&
        !(placement->isInferred(value) &&
          (placement->isInElementLoop(op) ||
           placement->isNotYetOnDevice(value, op))))
      return value;
  return nullptr;
}

static Value findFirstArray(ValueRange values) {
  for (Value value : values)
    if (isa<ShapedType>(value.getType()))
      return value;
  return nullptr;
}

/// A rule that names an operand which its op lacks would never fire.
static void warnOfMissingOperands(Operation *op, const OpRule &rule) {
  for (const Selector &selector :
       llvm::concat<const Selector>(rule.device, rule.host, rule.someHost))
    if (selector.kind == Selector::Operand && !isa<SymbolOp>(op) &&
        !getTorchCallee(op) && selectValues(op, selector).empty())
      emitWarning(op->getLoc())
          << "a rule names operand " << selector.index << " of '"
          << op->getName() << "', which has " << op->getNumOperands();
}

std::optional<SyncSite> SyncAnalysis::getSite(Operation *op) {
  if (auto interface = dyn_cast<HostSyncOpInterface>(op)) {
    std::optional<SyncKind> kind = interface.getSyncKind();
    if (!kind)
      return std::nullopt;
    SmallVector<Value> values = interface.getSyncedValues();
    if (values.empty())
      return SyncSite{op, *kind, nullptr, ""};
    for (Value value : values)
      if (static_cast<bool>(placement->getOrigin(value)) !=
          (kind == SyncKind::HostToDeviceCopy))
        return SyncSite{op, *kind, value, ""};
    return std::nullopt;
  }

  for (const OpRule *rule : rules.match(op)) {
    if (!rule->sync)
      continue;
    warnOfMissingOperands(op, *rule);
    Value value = findOnDevice(op, selectValues(op, rule->device));
    SmallVector<Value> onHost = selectValues(op, rule->host);
    auto isOnHost = [&](Value other) {
      return value ? placement->canBeApart(value, other) ||
                         placement->mayBeHostBuffer(other) ||
                         placement->isHostEndOfCopy(value, other)
                   : !placement->getOrigin(other);
    };
    if ((!rule->device.empty() && !value) ||
        (!rule->host.empty() && onHost.empty()) ||
        !llvm::all_of(onHost, isOnHost))
      continue;
    if (!rule->someHost.empty()) {
      onHost =
          llvm::filter_to_vector<6>(selectValues(op, rule->someHost), isOnHost);
      if (onHost.empty())
        continue;
    }
    if (rule->sync == SyncKind::HostToDeviceCopy && !onHost.empty())
      value = onHost.front();
    if (!value)
      value = findFirstArray(op->getOperands());
    return SyncSite{op, *rule->sync, value, rule->hint};
  }
  return std::nullopt;
}

SmallVector<SyncSite> SyncAnalysis::findSites() {
  SmallVector<SyncSite> sites;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    std::optional<SyncSite> site;
    if (rules.maySync(op) && !control.isDeviceCode(op))
      site = getSite(op);
    if (site)
      sites.push_back(*site);
    return site && isa<SymbolOp>(op) ? WalkResult::skip()
                                     : WalkResult::advance();
  });
  return sites;
}
