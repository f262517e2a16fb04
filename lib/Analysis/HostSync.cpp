//===- HostSync.cpp - Finds and explains host syncs -----------------------===//

#include "sonde/Analysis/HostSync.h"
#include "Analysis/ReadUses.h"
#include "Analysis/SyncSites.h"
#include "Analysis/Waivers.h"
#include "Dialect/Trace/IR/Locations.h"
#include "Dialect/Trace/IR/Variables.h"
#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;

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
        !isa<DebugOp>(user) && !rules.getRole(user) &&
        (!first || user->isBeforeInBlock(first)))
      first = user;
  return first;
}

struct HostSyncChecker::Impl {
  HostSync::Remark remark(std::string text, Location loc) const {
    return {std::move(text), getBestFrame(loc, options.libraryPaths)};
  }
  void locate(HostSync &sync, Operation *op, const CallIndex &calls) const;
  HostSync explain(const SyncSite &site, SyncAnalysis &analysis) const;

  HostSyncOptions options;
  RuleSet rules;
  Waivers waivers;
};

void HostSyncChecker::Impl::locate(HostSync &sync, Operation *op,
                                   const CallIndex &calls) const {
  Operation *function = getEnclosingFunction(op);
  if (function)
    sync.function = getFunctionName(function);
  for (Operation *call : calls.getCallers(function).take_front(kMaxCallers))
    sync.callers.push_back(getBestFrame(call->getLoc(), options.libraryPaths));
  if (std::optional<StatementLoc> loc = StatementLoc::lookup(op->getLoc()))
    sync.traceLine = getBestFrame(loc->inTrace);

  // A function that is all library code, or has no locations, is the user's at
  // the place that calls it.
  sync.frames = getFrames(op->getLoc());
  for (size_t i = 0; i < kMaxCallers && !calls.getCallers(function).empty() &&
                     !findUserFrame(sync.frames, options.libraryPaths);
       ++i) {
    Operation *call = calls.getCallers(function).front();
    llvm::append_range(sync.frames, getFrames(call->getLoc()));
    function = getEnclosingFunction(call);
  }
  if (const Frame *frame = findUserFrame(sync.frames, options.libraryPaths))
    sync.frame = *frame;
  else if (!sync.frames.empty())
    sync.frame = sync.frames.front();
}

HostSync HostSyncChecker::Impl::explain(const SyncSite &site,
                                        SyncAnalysis &analysis) const {
  HostSync sync;
  sync.kind = site.kind;
  sync.op = getDisplayName(site.op).str();
  locate(sync, site.op, analysis.flow.getCallIndex());

  if (Operation *loop = analysis.control.getLoop(site.op)) {
    bool isRecursion = analysis.flow.getCallIndex().getCallee(loop);
    sync.loop = remark(isRecursion ? "it repeats through this recursive call"
                                   : "it repeats in this loop",
                       loop->getLoc());
  }
  if (!site.value)
    return sync;

  Type type = site.value.getType();
  if (isa<ShapedType>(type))
    sync.shape = describeType(type);
  if (DeviceAttr::lookup(type))
    type = cast<RankedTensorType>(type).dropEncoding();
  llvm::raw_string_ostream(sync.type) << type;

  Value origin = analysis.getPlacement().getOrigin(site.value);
  if (Operation *producer = site.value.getDefiningOp();
      producer && site.value != origin)
    sync.producer = remark(llvm::formatv("the value is computed by '{0}'",
                                         getDisplayName(producer).getValue()),
                           producer->getLoc());
  if (origin)
    sync.origin = remark("it is on the device from " + describeOrigin(origin),
                         origin.getLoc());
  return sync;
}

HostSyncChecker::HostSyncChecker(std::unique_ptr<Impl> impl)
    : impl(std::move(impl)) {}
HostSyncChecker::HostSyncChecker(HostSyncChecker &&) noexcept = default;
HostSyncChecker::~HostSyncChecker() = default;

FailureOr<HostSyncChecker>
HostSyncChecker::create(MLIRContext *context, const HostSyncOptions &options) {
  FailureOr<RuleSet> rules =
      RuleSet::load(context, options.ruleFiles, options.targetCases);
  if (failed(rules))
    return failure();
  auto impl = std::make_unique<Impl>(Impl{options, std::move(*rules), {}});
  for (StringRef path : options.waiverFiles)
    if (failed(impl->waivers.addFile(path, context)))
      return failure();
  return HostSyncChecker(std::move(impl));
}

FailureOr<std::vector<HostSync>> HostSyncChecker::check(Operation *root) {
  if (failed(impl->waivers.addProgram(root)))
    return failure();
  RuleMatcher rules(impl->rules);
  if (!root->walk([&](Operation *op) {
             return rules.maySync(op) ? WalkResult::interrupt()
                                      : WalkResult::advance();
           })
           .wasInterrupted())
    return std::vector<HostSync>();

  SyncAnalysis analysis(root, impl->rules, impl->options);
  SmallVector<SyncSite> sites = analysis.findSites();
  DenseMap<Operation *, ReadUse> uses = findReadUses(
      llvm::map_to_vector(sites, [](const SyncSite &site) { return site.op; }),
      analysis.flow, analysis.getPlacement(), analysis.control, analysis.rules);

  std::vector<HostSync> syncs;
  for (const SyncSite &site : sites) {
    HostSync &sync = syncs.emplace_back(impl->explain(site, analysis));
    if (auto use = uses.find(site.op); use != uses.end()) {
      auto [kind, user] = use->second;
      sync.feeds = impl->remark(llvm::formatv("what is read {0} '{1}'",
                                              describeUse(kind),
                                              getDisplayName(user).getValue()),
                                user->getLoc());
      // A plain read is named for what it is read for.
      if (sync.kind == SyncKind::ScalarRead)
        sync.kind = kind;
    } else if (Operation *user = findFirstUser(site.op, analysis.rules)) {
      sync.feeds =
          impl->remark(llvm::formatv("what is read is first used by '{0}'",
                                     getDisplayName(user).getValue()),
                       user->getLoc());
    }
    sync.hint = site.hint.empty() ? getDefaultHint(sync.kind) : site.hint;
    sync.waiver = impl->waivers.waive(sync, site.op);
  }
  return syncs;
}

void HostSyncChecker::showPlacement(Operation *root) {
  SyncAnalysis analysis(root, impl->rules, impl->options);
  Builder builder(root->getContext());
  auto getAttr = [&](Value value) -> Attribute {
    bool isOnDevice = analysis.getPlacement().getOrigin(value) ||
                      (value.getDefiningOp() &&
                       analysis.control.isDeviceCode(value.getDefiningOp()));
    return builder.getStringAttr(
        stringifyPlacement(isOnDevice ? Placement::Device : Placement::Host));
  };
  StringRef name = TraceDialect::kInferredPlacementAttrName;
  root->walk([&](Operation *op) {
    if (op->getNumResults() != 0)
      op->setDiscardableAttr(name, builder.getArrayAttr(llvm::map_to_vector(
                                       op->getResults(), getAttr)));
    auto function = dyn_cast<FunctionOpInterface>(op);
    if (function && !function.isExternal())
      for (unsigned i = 0; i < function.getNumArguments(); ++i)
        function.setArgAttr(i, name, getAttr(function.getArgument(i)));
  });
}

std::vector<Waiver> HostSyncChecker::getStaleWaivers() const {
  return impl->waivers.getStale();
}
