//===- ProbeDescriber.cpp - What the runtime is told of probes ------------===//

#include "Conversion/LowerDebug/ProbeDescriber.h"
#include "Analysis/Frames.h"
#include "Conversion/LowerDebug/ProbeIdentity.h"
#include "Conversion/LowerDebug/ProbedOps.h"
#include "Dialect/Trace/IR/Locations.h"
#include "Dialect/Trace/IR/Variables.h"

using namespace mlir;
using namespace sonde;
using trace::DebugOp;

namespace {
class ProbeDescriber {
public:
  explicit ProbeDescriber(ArrayRef<std::string> libraryPaths)
      : libraryPaths(libraryPaths) {}

  record::ProbeEntry describe(const NamedProbe &probe);

private:
  ArrayRef<std::string> libraryPaths;
  trace::VariableCache variables;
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
    else if (trace::VariableAttr variable = variables.get(value))
      info.variable = variable.getName().str();
  }
  describeEffects(op, entry.info);
  describeIdentity(op, entry.info);
  return entry;
}

std::vector<record::ProbeEntry>
sonde::describeProbes(ArrayRef<NamedProbe> probes,
                      ArrayRef<std::string> libraryPaths) {
  ProbeDescriber describer(libraryPaths);
  std::vector<record::ProbeEntry> entries;
  for (const NamedProbe &probe : probes)
    entries.push_back(describer.describe(probe));
  return entries;
}
