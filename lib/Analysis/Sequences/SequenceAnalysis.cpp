//===- SequenceAnalysis.cpp - Which packs reach which unpacks -------------===//

#include "Analysis/Sequences/SequenceAnalysis.h"
#include "Dialect/Trace/IR/TrainingStep.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;
using namespace sonde::flow;
using namespace sonde::sequences;

/// A value with more sources than this passes on only that it is unknown, which
/// keeps time linear along a chain of branches or calls.
static constexpr size_t kMaxSources = 64;

/// Returns true if the type leaves open what the value holds.
static bool isOpen(Value value) {
  return isa<CollectionType, AnyType, TupleType>(value.getType());
}

SmallVector<Value, 2> SequenceAnalysis::getSources(Value value) const {
  if (!isOpen(value))
    return {value};
  const Sources *fact = lookup(value);
  return fact ? llvm::to_vector<2>(fact->sources) : SmallVector<Value, 2>();
}

std::optional<Contents> SequenceAnalysis::getContents(Value source) const {
  if (auto pack = source.getDefiningOp<PackSequenceOp>())
    return Contents{pack.getElements(), pack.getLoc()};
  auto entry = cotangents.find(source);
  if (entry == cotangents.end())
    return std::nullopt;
  return entry->second;
}

ArrayRef<Value> SequenceAnalysis::getUnpackedAs(Value element) const {
  auto entry = unpackedAs.find(element);
  return entry == unpackedAs.end() ? ArrayRef<Value>() : entry->second;
}

void SequenceAnalysis::addSource(Value target, Value source) {
  if (isOpen(target))
    update(target, [&](Sources &fact) {
      return ChangeResult(fact.sources.insert(source));
    });
}

void SequenceAnalysis::join(Value target, Value value, bool mixes) {
  if (!isOpen(target))
    return;
  const Sources *from = lookup(value);
  if (from && from->sources.size() > kMaxSources)
    return addSource(target, target);
  SmallVector<Value, 2> sources = getSources(value);
  bool isMixed = mixes || (from && from->isMixed);
  update(target, [&](Sources &fact) {
    bool changed = fact.sources.set_union(sources);
    changed |= isMixed && !std::exchange(fact.isMixed, true);
    return ChangeResult(changed);
  });
}

void SequenceAnalysis::linkBackward(Operation *backward,
                                    SymbolTableCollection &tables) {
  auto *dialect = backward->getContext()->getLoadedDialect<TraceDialect>();
  FlatSymbolRefAttr name =
      dialect ? dialect->getForwardAttrHelper().getAttr(backward) : nullptr;
  if (!name || backward->getRegion(0).empty())
    return;
  auto forward =
      tables.lookupNearestSymbolFrom<FunctionOpInterface>(backward, name);
  std::optional<ForwardResults> results =
      forward ? ForwardResults::get(forward) : std::nullopt;
  if (!results)
    return;

  Value saved = backward->getRegion(0).getArgument(0);
  linkedArguments.insert(saved);
  addSource(saved, results->saved);
  // A cotangent has the type of its output, so the output can stand for it.
  if (results->flatOutput)
    cotangents.try_emplace(
        backward->getRegion(0).getArgument(1),
        Contents{llvm::map_to_vector(results->flatOutput.getElements(),
                                     [](BoundExpr e) { return e.getValue(); }),
                 results->outputs.getLoc()});
}

LogicalResult SequenceAnalysis::initialize(Operation *root) {
  const CallIndex &calls = flow.getCallIndex();
  SymbolTableCollection tables;
  for (Operation *function : calls.getFunctions())
    // Under a nested pass, another thread may be at work on the forward.
    if (function != root)
      linkBackward(function, tables);

  root->walk([&](Operation *op) {
    if (!isa<UnpackSequenceOp>(op))
      for (Value result : op->getResults())
        if (isOpen(result) && !flow.isForwardedTo(result))
          addSource(result, result);
    for (Region &region : op->getRegions()) {
      for (Block &block : region) {
        bool isEntryPoint = block.isEntryBlock() && isFunction(op) &&
                            calls.hasUnknownCallers(op);
        for (Value argument : block.getArguments())
          if (!linkedArguments.contains(argument) &&
              (isEntryPoint || !flow.isForwardedTo(argument)))
            addSource(argument, argument);
      }
    }
  });
  return success();
}

void SequenceAnalysis::connect(UnpackSequenceOp unpack, Value source) {
  if (!connected.insert({unpack, source}).second)
    return;
  std::optional<Contents> contents = getContents(source);
  // A pack of another length cannot be the one that is unpacked here.
  if (contents && contents->elements.size() != unpack.getNumResults())
    return;
  for (OpResult result : unpack.getElements()) {
    Value element =
        contents ? contents->elements[result.getResultNumber()] : nullptr;
    if (!element) {
      addSource(result, result);
      continue;
    }
    unpackedAs[element].push_back(result);
    join(result, element, lookup(unpack.getSequence())->isMixed);
  }
}

void SequenceAnalysis::propagate(Value value, const Sources &fact) {
  for (Value result : getUnpackedAs(value))
    join(result, value);
  for (OpOperand &use : value.getUses()) {
    ArrayRef<ValueFlow::Edge> edges = flow.getEdges(use);
    for (const ValueFlow::Edge &edge : edges)
      join(edge.target, value,
           edge.kind == ValueFlow::Edge::Return && edges.size() > 1);
    if (auto unpack = dyn_cast<UnpackSequenceOp>(use.getOwner()))
      for (Value source : getSources(value))
        connect(unpack, source);
  }
}
