//===- Explanations.cpp - Says why each sync happens ----------------------===//

#include "Analysis/HostSync/Explanations.h"
#include "Analysis/Frames.h"
#include "Analysis/HostSync/ReadUses.h"
#include "Dialect/Trace/IR/Locations.h"
#include "Dialect/Trace/IR/PythonTypes.h"
#include "Dialect/Trace/IR/Recording.h"
#include "Dialect/Trace/IR/Variables.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;
using namespace sonde::flow;
using namespace sonde::rules;
using namespace sonde::host_sync;

/// How many callers a sync lists, and how far up it looks for the user's code.
static constexpr size_t kMaxCallers = 8;

static StringRef getDefaultHint(SyncKind kind) {
  switch (kind) {
  case SyncKind::ScalarRead:
    return "keep the value as a 0-d tensor, and read it only where the host "
           "needs it";
  case SyncKind::Branch:
    return "compute both sides and select between them on the device";
  case SyncKind::LoopBound:
    return "run to a bound that the host knows, or test the flag every N steps";
  case SyncKind::DynamicShape:
    return "use a mask or a fixed upper bound, or keep the size on the host";
  case SyncKind::DeviceToHostCopy:
    return "copy without blocking into pinned memory, and wait only before use";
  case SyncKind::HostToDeviceCopy:
    return "create the value on the device, or copy it from pinned memory "
           "without blocking";
  case SyncKind::Wait:
    return "pass the token on to the work that depends on it, and wait once at "
           "the end";
  case SyncKind::Callback:
    return "return the value and handle it outside the compiled program";
  case SyncKind::Print:
    return "collect the values on the device and print them less often";
  case SyncKind::Assert:
    return "assert on the device, or check one flag at the end";
  case SyncKind::ErrorCheck:
    return "use the variant that returns a status, and check that later";
  }
  llvm_unreachable("unknown kind of sync");
}

static StringRef describeUse(SyncKind kind) {
  switch (kind) {
  case SyncKind::Branch:
    return "picks the branch of";
  case SyncKind::LoopBound:
    return "decides how long a loop runs, at";
  case SyncKind::DynamicShape:
    return "sets a size of";
  case SyncKind::Assert:
    return "is asserted by";
  case SyncKind::Print:
    return "is printed by";
  default:
    return "feeds";
  }
}

static std::string describeOrigin(Value origin) {
  if (Operation *op = origin.getDefiningOp())
    return llvm::formatv("a result of '{0}'", getDisplayName(op).getValue());
  auto argument = cast<BlockArgument>(origin);
  Operation *owner = argument.getOwner()->getParentOp();
  std::string name = "#" + std::to_string(argument.getArgNumber());
  if (VariableAttr variable = getVariable(argument))
    name = "'" + variable.getName().str() + "'";
  else if (auto named = dyn_cast<NameLoc>(argument.getLoc()))
    name = "'" + named.getName().str() + "'";
  return llvm::formatv("argument {0} of '{1}'", name,
                       isFunction(owner) ? getFunctionName(owner)
                                         : getDisplayName(owner).getValue());
}

/// Returns the next op in the block that computes with a result of `op`.
static Operation *findFirstUser(Operation *op, RuleMatcher &rules) {
  Operation *first = nullptr;
  for (Operation *user : op->getUsers())
    if (user->getBlock() == op->getBlock() && user->getNextNode() &&
        !isa<DebugOp>(user) && rules.isComputing(user) &&
        (!first || user->isBeforeInBlock(first)))
      first = user;
  return first;
}

/// A recording says this of each call, and of each program that JAX ran.
static std::optional<HostSync::Run> findRun(Operation *op) {
  for (; op; op = op->getParentOp())
    if (auto count = op->getAttrOfType<IntegerAttr>(kCountAttrName))
      return HostSync::Run{count.getValue().getLimitedValue(),
                           op->hasAttr(kEachStepAttrName),
                           op->hasAttr(kAssumedAttrName)};
  return std::nullopt;
}

namespace {
struct Explainer {
  HostSync::Remark remark(std::string text, Location loc) const {
    return {std::move(text), getBestFrame(loc, libraryPaths)};
  }
  void locate(HostSync &sync, Operation *op) const;
  HostSync explain(const SyncSite &site) const;

  SyncAnalysis &analysis;
  ArrayRef<std::string> libraryPaths;
};
} // namespace

void Explainer::locate(HostSync &sync, Operation *op) const {
  const CallIndex &calls = analysis.flow.getCallIndex();
  Operation *function = getEnclosingFunction(op);
  if (function)
    sync.function = getFunctionName(function);
  for (Operation *call : calls.getCallers(function).take_front(kMaxCallers))
    sync.callers.push_back(getBestFrame(call->getLoc(), libraryPaths));
  if (std::optional<StatementLoc> loc = StatementLoc::lookup(op->getLoc()))
    sync.traceLine = getBestFrame(loc->inTrace);

  // A function that is all library code, or has no locations, is the user's at
  // the place that calls it.
  sync.frames = getFrames(op->getLoc());
  for (size_t i = 0; i < kMaxCallers && !calls.getCallers(function).empty() &&
                     !findUserFrame(sync.frames, libraryPaths);
       ++i) {
    Operation *call = calls.getCallers(function).front();
    llvm::append_range(sync.frames, getFrames(call->getLoc()));
    function = getEnclosingFunction(call);
  }
  if (const Frame *frame = findUserFrame(sync.frames, libraryPaths))
    sync.frame = *frame;
  else if (!sync.frames.empty())
    sync.frame = sync.frames.front();
  // An op with no location at all is at least somewhere in its parent.
  while (sync.frame.file.empty() && (op = op->getParentOp()))
    sync.frame = getBestFrame(op->getLoc(), libraryPaths);
}

HostSync Explainer::explain(const SyncSite &site) const {
  HostSync sync;
  sync.kind = site.kind;
  sync.op = getDisplayName(site.op).str();
  for (Operation *parent = site.op;
       (parent = parent->getParentOfType<SymbolOp>());)
    sync.call = getDisplayName(parent).str();
  if (auto callee = site.op->getAttrOfType<FlatSymbolRefAttr>("callee"))
    sync.callee = callee.getValue();
  locate(sync, site.op);
  sync.run = findRun(site.op);

  if (Operation *loop = analysis.control.getLoop(site.op)) {
    bool isRecursion = analysis.flow.getCallIndex().getCallee(loop);
    sync.loop = remark(isRecursion ? "it repeats through this recursive call"
                       : loop->hasAttr(kRepeatedAttrName)
                           ? "the run made this call more than once"
                           : "it repeats in this loop",
                       loop->getLoc());
  }
  if (!site.value)
    return sync;

  Type type = site.value.getType();
  if (isa<ShapedType>(type))
    sync.description = describeType(type);
  if (DeviceAttr::lookup(type))
    type = cast<RankedTensorType>(type).dropEncoding();
  llvm::raw_string_ostream(sync.type) << type;

  Value origin = analysis.getPlacement().getOrigin(site.value);
  // In a recording each type says where its value is, so that has no history.
  if (sync.run && site.value.getDefiningOp())
    origin = nullptr;
  if (Operation *producer = site.value.getDefiningOp();
      producer && site.value != origin)
    sync.producer = remark(llvm::formatv("the value is computed by '{0}'",
                                         getDisplayName(producer).getValue()),
                           producer->getLoc());
  if (origin)
    sync.origin = remark("it is on the device from " + describeOrigin(origin) +
                             (analysis.getPlacement().isInferred(origin)
                                  ? ", a buffer that device code uses"
                                  : ""),
                         origin.getLoc());
  return sync;
}

std::vector<HostSync>
host_sync::explainSyncs(ArrayRef<SyncSite> sites, SyncAnalysis &analysis,
                        ArrayRef<std::string> libraryPaths) {
  DenseMap<Operation *, ReadUse> uses = findReadUses(
      llvm::map_to_vector(sites, [](const SyncSite &site) { return site.op; }),
      analysis.flow, analysis.getPlacement(), analysis.control, analysis.rules);
  Explainer explainer{analysis, libraryPaths};
  std::vector<HostSync> syncs;
  for (const SyncSite &site : sites) {
    HostSync &sync = syncs.emplace_back(explainer.explain(site));
    auto feeds = [&](StringRef verb, Operation *user) {
      sync.feeds =
          explainer.remark(llvm::formatv("what is read {0} '{1}'", verb,
                                         getDisplayName(user).getValue()),
                           user->getLoc());
    };
    bool isPlainRead = site.kind == SyncKind::ScalarRead;
    if (auto use = uses.find(site.op); use != uses.end()) {
      feeds(describeUse(use->second.kind), use->second.user);
      // A plain read is named for what it is read for.
      if (isPlainRead)
        sync.kind = use->second.kind;
    } else if (Operation *user = isPlainRead
                                     ? findFirstUser(site.op, analysis.rules)
                                     : nullptr) {
      feeds("is first used by", user);
    }
    sync.hint = site.hint.empty() ? getDefaultHint(sync.kind) : site.hint;
  }
  return syncs;
}
