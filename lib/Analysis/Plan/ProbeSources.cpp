//===- ProbeSources.cpp - Which probes see a value's elements made --------===//

#include "Analysis/Plan/ProbeSources.h"
#include "Analysis/Plan/ProbeData.h"
#include "Analysis/Plan/ProbedOps.h"
#include "Support/Signature.h"
#include "Support/Walks.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::flow;
using namespace sonde::plan;

namespace {
class SourceFinder {
public:
  SourceFinder(ArrayRef<NamedProbe> probes, const ValueFlow &flow,
               ArrayRef<ProbeInfo> entries);

  /// A result's own probe is not its source. Returns false if some of the
  /// elements may not have been written yet.
  bool findSources(Value value, bool isResult, ValueInfo &info) const;
  /// Adds the probes inside a decomposition that see the same result.
  void findInnerSources(Value result, size_t probe, ValueInfo &info) const;
  void findMakers(Value value, bool isResult, ValueInfo &info) const;

private:
  /// Calls `visit` on the values that `start` comes from, nearest first, and
  /// says whether only copies lie between. It returns true to go further.
  /// Returns false if it gave up before the end.
  bool walkBack(Value start, bool isResult,
                function_ref<bool(Value, bool isCopy)> visit) const;
  std::string getInputName(Value value) const;
  SmallVector<Value> findAllocations(Value buffer) const;

  const ValueFlow &flow;
  /// The values that are handed on as, or copied into, each value.
  DenseMap<Value, SmallVector<Value, 1>> origins;
  /// The probes of the ops that compute each value.
  DenseMap<Value, SmallVector<size_t, 1>> sources;
  /// Likewise with those that copy, and with the value's place in the probe.
  DenseMap<Value, SmallVector<std::pair<size_t, size_t>, 1>> makers;
};
} // namespace

/// This keeps the plan linear in the program, however few ops have probes.
static constexpr size_t kMaxValues = 64, kMaxProbes = 16;

template <typename T>
static void addLast(const SmallVector<T, 1> &found, std::vector<T> &list) {
  for (const T &entry : ArrayRef(found).take_back(kMaxProbes))
    if (list.size() < kMaxProbes && !llvm::is_contained(list, entry))
      list.push_back(entry);
}

SourceFinder::SourceFinder(ArrayRef<NamedProbe> probes, const ValueFlow &flow,
                           ArrayRef<ProbeInfo> entries)
    : flow(flow) {
  probes.front().op->getParentOfType<ModuleOp>().walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      for (const ValueFlow::Edge &edge : flow.getEdges(use))
        origins[edge.target].push_back(use.get());
  });
  SmallVector<std::pair<Value, Value>> copies;
  for (auto [index, probe, entry] : llvm::enumerate(probes, entries)) {
    SmallVector<Value> observed = getObserved(probe.op->getOperands());
    auto values = llvm::zip_equal(observed, entry.values);
    for (auto [position, value, info] :
         llvm::enumerate(observed, entry.values)) {
      if (!entry.isPost || !info.isWritten)
        continue;
      if (!isa<BaseMemRefType>(value.getType())) {
        makers[value].emplace_back(index, position);
        if (entry.dependence != Dependence::Copy)
          sources[value].push_back(index);
        continue;
      }
      makers[skipViews(value)].emplace_back(index, position);
      for (Value buffer : findAllocations(value)) {
        if (entry.dependence != Dependence::Copy) {
          sources[buffer].push_back(index);
          continue;
        }
        for (auto [source, sourceInfo] : values)
          if (sourceInfo.isRead)
            copies.emplace_back(buffer, source);
      }
    }
  }
  for (auto [buffer, source] : copies)
    origins[buffer].push_back(source);
}

/// A callee that writes its argument writes its callers' buffers.
SmallVector<Value> SourceFinder::findAllocations(Value buffer) const {
  SetVector<Value> reached;
  reached.insert(skipViews(buffer));
  for (size_t next = 0; next < reached.size() && reached.size() < kMaxValues;
       ++next)
    if (auto handed = origins.find(reached[next]); handed != origins.end())
      for (Value origin : ArrayRef(handed->second).take_front(kMaxValues))
        reached.insert(skipViews(origin));
  return SmallVector<Value>(reached.getArrayRef());
}

void SourceFinder::findInnerSources(Value result, size_t probe,
                                    ValueInfo &info) const {
  auto made = sources.find(result);
  if (made == sources.end() || isa<BaseMemRefType>(result.getType()))
    return;
  const auto *own = llvm::lower_bound(made->second, probe);
  if (own != made->second.begin())
    info.sources.push_back(*std::prev(own));
}

std::string SourceFinder::getInputName(Value value) const {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return "";
  Operation *function = argument.getOwner()->getParentOp();
  if (!isFunction(function) || !flow.getCallIndex().hasUnknownCallers(function))
    return "";
  if (auto known = dyn_cast<FunctionOpInterface>(function))
    return sonde::getInputName(known, argument.getArgNumber());
  return "arg" + std::to_string(argument.getArgNumber());
}

bool SourceFinder::walkBack(Value start, bool isResult,
                            function_ref<bool(Value, bool)> visit) const {
  SetVector<std::pair<Value, unsigned>> reached;
  reached.insert({start, true});
  bool isWhole = true;
  for (size_t next = 0; next < std::min(reached.size(), kMaxValues); ++next) {
    auto [value, isCopy] = reached[next];
    bool isOwn = isResult && next == 0;
    if (!isOwn && !visit(value, isCopy))
      continue;
    if (auto handed = origins.find(value); handed != origins.end()) {
      isWhole &= handed->second.size() <= kMaxValues;
      for (Value origin : ArrayRef(handed->second).take_front(kMaxValues))
        reached.insert({origin, isCopy});
    }
    Operation *op = value.getDefiningOp();
    if (!op || isOwn || flow.isForwardedTo(value))
      continue;
    for (OpOperand &use : op->getOpOperands().take_front(kMaxValues))
      if (!use.get().getType().isIndex() && !isOnlyOverwritten(use))
        reached.insert({use.get(), isCopy && onlyCopies(op)});
  }
  return isWhole && reached.size() <= kMaxValues;
}

bool SourceFinder::findSources(Value start, bool isResult,
                               ValueInfo &info) const {
  bool isWhole = true, isWatched = true;
  bool hasEnded = walkBack(start, isResult, [&](Value value, bool isCopy) {
    bool isBuffer = isa<BaseMemRefType>(value.getType());
    if (auto made = sources.find(value); made != sources.end()) {
      addLast(made->second, info.sources);
      info.hasMoreSources |=
          made->second.size() > kMaxProbes || info.sources.size() == kMaxProbes;
      if (!isBuffer)
        return false;
    }
    if (isCopy && info.input.empty())
      info.input = getInputName(value);
    isWhole &= !isCopy || !onlyAllocates(value.getDefiningOp());
    isWatched &= isCopy;
    return true;
  });
  info.hasMoreSources |= !hasEnded;
  // Otherwise what it holds says nothing about the input.
  if (!isWhole || !isWatched)
    info.input.clear();
  return isWhole;
}

void SourceFinder::findMakers(Value start, bool isResult,
                              ValueInfo &info) const {
  walkBack(start, isResult, [&](Value value, bool) {
    auto made = makers.find(value);
    if (made != makers.end())
      addLast(made->second, info.makers);
    return made == makers.end();
  });
}

void plan::linkSources(ArrayRef<NamedProbe> probes, const ValueFlow &flow,
                       std::vector<ProbeInfo> &entries) {
  SourceFinder finder(probes, flow, entries);
  for (auto [position, probe, entry] : llvm::enumerate(probes, entries)) {
    SmallVector<Value> observed = getObserved(probe.op->getOperands());
    for (auto [index, value, info] : llvm::enumerate(observed, entry.values)) {
      // A Python object has no elements.
      if (isa<trace::TraceDialect>(value.getType().getDialect()))
        continue;
      bool isResult = index < entry.numResults;
      finder.findMakers(value, isResult, info);
      if (isResult)
        finder.findInnerSources(value, position, info);
      // A loop that fills a part of a tensor has computed nothing to check.
      if (!finder.findSources(value, isResult, info) && isResult)
        entry.dependence = Dependence::Copy;
    }
  }
}
