//===- Graph.cpp - The values of a run, and how they flow -----------------===//

#include "Verdict/Diff/Graph.h"
#include "Record/ArrayFile.h"
#include "Support/SourceLines.h"
#include "Verdict/Diff/Compare.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

NodeId Graph::addNode(Node node) {
  auto id = static_cast<NodeId>(nodes.size());
  for (NodeId operand : node.operands)
    if (auto &users = nodes[operand].users; users.empty() || users.back() != id)
      users.push_back(id);
  nodes.push_back(std::move(node));
  return id;
}

bool Graph::isRearranged(NodeId id) const {
  const Node &node = nodes[id];
  if (node.kind != OpKind::Copy || node.operands.size() != 1 || !node.seen)
    return false;
  return node.countElements() >= nodes[node.operands[0]].countElements();
}

bool Graph::repeatsOperand(NodeId id) const {
  const std::optional<record::Observation> &seen = nodes[id].seen;
  return seen && any_of(nodes[id].operands, [&](NodeId operand) {
           return nodes[operand].seen &&
                  haveSameHash(*seen, *nodes[operand].seen);
         });
}

bool Graph::hasDump(NodeId id) const {
  const Node &node = nodes[id];
  return node.array || (node.seen && !node.seen->file.empty());
}

std::optional<Dump> Graph::openDump(NodeId id) const {
  if (nodes[id].array)
    return Dump(*nodes[id].array);
  std::optional<Dump> dump;
  if (hasDump(id) && succeeded(dumpStatus))
    dumpStatus = Dump::open(run.folder, *nodes[id].seen, dump);
  return dump;
}

const Magnitude &Graph::getMagnitude(NodeId id) const {
  const Node &node = nodes[id];
  if (node.magnitude)
    return *node.magnitude;
  // The statistics of one element are all that there is to know.
  bool hasSummary = node.seen && node.seen->summary;
  if (!hasSummary || node.countElements() > 1)
    if (std::optional<Dump> dump = openDump(id))
      return node.magnitude.emplace(Magnitude::measure(*dump));
  return node.magnitude.emplace(
      hasSummary ? Magnitude::estimate(*node.seen->summary) : Magnitude());
}

bool Graph::isFromTable() const {
  // A watch stores the table of each call.
  return !run.numSteps && any_of(nodes, [](const Node &node) {
    return node.seen && node.seen->summary &&
           node.seen->summary->hashKind == record::Summary::Checksum;
  });
}

record::Status Graph::keepLastHits() {
  record::Run whole = std::exchange(*this, {}).run;
  hasOnlyLastHits = true;
  return readRunFolder(whole.folder, *this, [&](const record::Hit &hit) {
    return hit.number == whole.probes[hit.probe].totals.hits;
  });
}

record::Status diff::readArrays(const std::filesystem::path &path,
                                Graph &graph) {
  auto inFile = [&](const std::string &message) {
    return record::Error{"cannot read '" + path.string() + "': " + message};
  };
  record::ArrayFile file;
  if (record::Status status = file.open(path); failed(status))
    return inFile(status.getMessage());
  if (file.entries.empty())
    return inFile("it holds no arrays");
  graph.knowsOps = false;
  graph.run.isComplete = graph.run.keepsResults = true;
  StringSet<> names;
  for (const record::ArrayFile::Entry &entry : file.entries) {
    record::Array &array = graph.arrays.emplace_back();
    if (record::Status status = entry.read(array); failed(status))
      return inFile(status.getMessage());
    if (!names.insert(entry.name).second)
      return inFile("it holds two arrays called '" + entry.name + "'");
    record::RecordedResult &result = graph.run.results.emplace_back();
    result.name = entry.name.empty() ? "array" : entry.name;
    result.stored.type = array.type;
    result.stored.shape = array.shape;
  }
  return record::Status::success();
}

record::Status Graph::read(const std::filesystem::path &path) {
  std::error_code code;
  if (is_regular_file(path, code))
    return readArrays(path, *this);
  if (exists(path / "index.csv", code))
    return readStableHloRun(path, *this);
  SONDE_RETURN_IF_FAILED(
      readRunFolder(path, *this, [](const record::Hit &) { return true; }));
  // A watch stores only the number of a line, which a port does not keep.
  SourceLines sources;
  for (plan::ProbeInfo &probe : run.probes)
    if (run.numSteps && probe.code.empty())
      probe.code = StringRef(sources.get(probe.file, probe.line)).trim();
  if (none_of(nodes, [](const Node &node) { return node.seen.has_value(); }))
    return record::Error{
        "'" + path.string() +
        "' holds no values; record it with the dump or the stats probe"};
  return record::Status::success();
}
