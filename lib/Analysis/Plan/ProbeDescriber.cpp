//===- ProbeDescriber.cpp - What the runtime is told of probes ------------===//

#include "Analysis/Plan/ProbeDescriber.h"
#include "Analysis/Frames.h"
#include "Analysis/Plan/ProbeIdentity.h"
#include "Analysis/Plan/ProbedOps.h"
#include "Dialect/Trace/IR/Locations.h"
#include "Dialect/Trace/IR/NameStack.h"
#include "Dialect/Trace/IR/Scope.h"
#include "Dialect/Trace/IR/Variables.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::plan;
using trace::DebugOp;

namespace {
class ProbeDescriber {
public:
  explicit ProbeDescriber(ArrayRef<std::string> libraryPaths)
      : libraryPaths(libraryPaths) {}

  ProbeInfo describe(const NamedProbe &probe);

private:
  ArrayRef<std::string> libraryPaths;
  trace::VariableCache variables;
};
} // namespace

ProbeInfo ProbeDescriber::describe(const NamedProbe &probe) {
  DebugOp op = probe.op;
  Frame frame = getBestFrame(op.getLoc(), libraryPaths);
  ProbeInfo entry;
  entry.name = probe.name;
  entry.op = op.getTarget();
  entry.isPost = op.getPhase() == trace::Phase::Post;
  entry.file = frame.file;
  entry.line = frame.line;
  entry.column = frame.column;
  if (std::vector<Frame> frames = getFrames(op.getLoc());
      !frames.empty() && frames.front().file != frame.file) {
    entry.libraryFile = frames.front().file;
    entry.libraryLine = frames.front().line;
  }
  entry.code = StringRef(frame.text).trim();
  trace::ScopeLoc scope = trace::ScopeLoc::lookup(op.getLoc());
  if (!scope.module && !scope.isBackward)
    scope = trace::readNameStack(scope.inner);
  if (scope.module)
    entry.modulePath = scope.module.str();
  entry.isBackward = scope.isBackward;
  if (auto statement = trace::StatementLoc::lookup(scope.inner)) {
    Frame inTrace = getBestFrame(statement->inTrace);
    entry.traceFile = inTrace.file;
    entry.traceLine = inTrace.line;
  }
  entry.numResults = op.getOutputs().size();
  for (auto [index, value] : llvm::enumerate(op.getOperands())) {
    ValueInfo &info = entry.values.emplace_back();
    llvm::raw_string_ostream(info.type) << value.getType();
    if (ArrayAttr names = op.getVariablesAttr())
      info.variable = cast<StringAttr>(names[index]).str();
    else if (trace::VariableAttr variable = variables.get(value))
      info.variable = variable.getName().str();
  }
  describeEffects(op, entry);
  describeIdentity(op, entry);
  return entry;
}

std::vector<ProbeInfo>
plan::describeProbes(ArrayRef<NamedProbe> probes,
                     ArrayRef<std::string> libraryPaths) {
  ProbeDescriber describer(libraryPaths);
  std::vector<ProbeInfo> entries;
  for (const NamedProbe &probe : probes)
    entries.push_back(describer.describe(probe));
  return entries;
}
