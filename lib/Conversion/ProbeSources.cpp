//===- ProbeSources.cpp - Which probes see a value's elements made --------===//

#include "Conversion/ProbeSources.h"
#include "Conversion/ProbedOps.h"
#include "Conversion/Signature.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace sonde;

namespace {
class SourceFinder {
public:
  SourceFinder(ArrayRef<NamedProbe> probes, const ValueFlow &flow,
               ArrayRef<record::ProbeEntry> entries);

  /// A result's own probe is not its source.
  void find(Value value, bool isResult, record::ValueInfo &info) const;

private:
  std::string getInputName(Value value) const;

  const ValueFlow &flow;
  /// The values that are handed on as, or copied into, each value.
  DenseMap<Value, SmallVector<Value, 1>> origins;
  DenseMap<Value, SmallVector<size_t, 1>> makers;
};
} // namespace

static Value getAllocation(Value value) {
  while (auto view = value.getDefiningOp<ViewLikeOpInterface>())
    value = view.getViewSource();
  return value;
}

SourceFinder::SourceFinder(ArrayRef<NamedProbe> probes, const ValueFlow &flow,
                           ArrayRef<record::ProbeEntry> entries)
    : flow(flow) {
  probes.front().op->getParentOfType<ModuleOp>().walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      for (const ValueFlow::Edge &edge : flow.getEdges(use))
        origins[edge.target].push_back(use.get());
  });
  for (auto [index, probe, entry] : llvm::enumerate(probes, entries)) {
    auto values = llvm::zip_equal(probe.op->getOperands(), entry.info.values);
    for (auto [value, info] : values) {
      if (!entry.info.isPost || !info.isWritten)
        continue;
      Value made =
          isa<BaseMemRefType>(value.getType()) ? getAllocation(value) : value;
      if (entry.info.dependence != record::Dependence::Copy)
        makers[made].push_back(index);
      else if (isa<BaseMemRefType>(value.getType()))
        for (auto [source, sourceInfo] : values)
          if (sourceInfo.isRead)
            origins[made].push_back(source);
    }
  }
}

std::string SourceFinder::getInputName(Value value) const {
  auto argument = dyn_cast<BlockArgument>(value);
  auto function =
      argument && argument.getOwner()->isEntryBlock()
          ? dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp())
          : nullptr;
  if (!function || !flow.getCallIndex().hasUnknownCallers(function))
    return "";
  auto name = function.getArgAttrOfType<StringAttr>(argument.getArgNumber(),
                                                    kNameAttrName);
  return name ? name.str() : "arg" + std::to_string(argument.getArgNumber());
}

void SourceFinder::find(Value start, bool isResult,
                        record::ValueInfo &info) const {
  // This keeps the table linear in the program, however few ops have probes.
  constexpr size_t kMaxValues = 64, kMaxSources = 16;
  // Each value, and whether only copies lie between it and the start.
  SetVector<std::pair<Value, unsigned>> reached;
  reached.insert({start, true});
  for (size_t next = 0; next < std::min(reached.size(), kMaxValues); ++next) {
    auto [value, isCopy] = reached[next];
    bool isOwn = isResult && next == 0;
    if (auto made = makers.find(value); made != makers.end() && !isOwn) {
      for (size_t source : ArrayRef(made->second).take_back(kMaxSources))
        if (info.sources.size() < kMaxSources &&
            !llvm::is_contained(info.sources, source))
          info.sources.push_back(source);
      if (!isa<BaseMemRefType>(value.getType()))
        continue;
    }
    if (isCopy && info.input.empty())
      info.input = getInputName(value);
    if (auto handed = origins.find(value); handed != origins.end())
      for (Value origin : ArrayRef(handed->second).take_front(kMaxValues))
        reached.insert({origin, isCopy});
    Operation *op = value.getDefiningOp();
    if (!op || isOwn || flow.isForwardedTo(value))
      continue;
    for (Value operand : op->getOperands().take_front(kMaxValues))
      if (!operand.getType().isIndex())
        reached.insert({operand, isCopy && onlyCopies(op)});
  }
}

void sonde::linkSources(ArrayRef<NamedProbe> probes, const ValueFlow &flow,
                        std::vector<record::ProbeEntry> &entries) {
  SourceFinder finder(probes, flow, entries);
  for (auto [probe, entry] : llvm::zip_equal(probes, entries))
    for (auto [index, info] : llvm::enumerate(entry.info.values))
      if (entry.layouts[index].hasData())
        finder.find(probe.op->getOperand(index), index < entry.info.numResults,
                    info);
}
