//===- ProbeDescriber.cpp - What the runtime is told of probes ------------===//

#include "Conversion/ProbeDescriber.h"
#include "Analysis/Frames.h"
#include "Conversion/ProbeIdentity.h"
#include "Conversion/ProbedOps.h"
#include "Conversion/ValueLayout.h"
#include "Dialect/Trace/IR/Locations.h"
#include "Dialect/Trace/IR/Variables.h"

using namespace mlir;
using namespace sonde;
using trace::DebugOp;

namespace {
class ProbeDescriber {
public:
  ProbeDescriber(const PlacementAnalysis &placement,
                 ArrayRef<std::string> libraryPaths)
      : placement(placement), libraryPaths(libraryPaths) {}

  record::ProbeEntry describe(const NamedProbe &probe);

private:
  /// A tensor is on the host when it is compiled for one, but a buffer that
  /// started on a device stays there.
  bool isDeviceBuffer(Value value) const {
    Value origin = placement.getOrigin(value);
    return origin && isa<BaseMemRefType>(origin.getType());
  }

  trace::VariableAttr getVariable(Value value) {
    auto result = dyn_cast<OpResult>(value);
    if (!result)
      return trace::getVariable(value);
    auto [entry, isNew] = variables.try_emplace(result.getOwner());
    if (isNew)
      entry->second = trace::getResultVariables(result.getOwner());
    return entry->second[result.getResultNumber()];
  }

  const PlacementAnalysis &placement;
  ArrayRef<std::string> libraryPaths;
  DenseMap<Operation *, SmallVector<trace::VariableAttr>> variables;
};
} // namespace

record::ProbeEntry ProbeDescriber::describe(const NamedProbe &probe) {
  DebugOp op = probe.op;
  Frame frame = getBestFrame(op.getLoc(), libraryPaths);
  record::ProbeEntry entry;
  entry.info.name = probe.name;
  entry.info.op = op.getTarget();
  entry.info.isPost = op.getPhase() == trace::Phase::Post;
  entry.info.file = frame.file;
  entry.info.line = frame.line;
  entry.info.column = frame.column;
  entry.info.code = StringRef(frame.text).trim();
  if (auto statement = trace::StatementLoc::lookup(op.getLoc())) {
    Frame inTrace = getBestFrame(statement->inTrace);
    entry.info.traceFile = inTrace.file;
    entry.info.traceLine = inTrace.line;
  }
  entry.info.numResults = op.getOutputs().size();
  for (auto [index, value] : llvm::enumerate(op.getOperands())) {
    record::ValueInfo &info = entry.info.values.emplace_back();
    llvm::raw_string_ostream(info.type) << value.getType();
    if (ArrayAttr names = op.getVariablesAttr())
      info.variable = cast<StringAttr>(names[index]).str();
    else if (trace::VariableAttr variable = getVariable(value))
      info.variable = variable.getName().str();
    entry.layouts.push_back(isDeviceBuffer(value)
                                ? record::ValueLayout()
                                : getValueLayout(value.getType()));
    // A Python object has no data to lose.
    if (!entry.layouts.back().hasData() &&
        !isa<trace::TraceDialect>(value.getType().getDialect()))
      emitWarning(op.getLoc())
          << "probe '" << probe.name << "' passes no data for value #" << index
          << ": the host cannot read this " << value.getType()
          << " as an array";
  }
  describeEffects(op, entry.info);
  describeIdentity(op, entry.info);
  return entry;
}

std::vector<record::ProbeEntry>
sonde::describeProbes(ArrayRef<NamedProbe> probes,
                      const PlacementAnalysis &placement,
                      ArrayRef<std::string> libraryPaths) {
  ProbeDescriber describer(placement, libraryPaths);
  std::vector<record::ProbeEntry> entries;
  for (const NamedProbe &probe : probes)
    entries.push_back(describer.describe(probe));
  return entries;
}
