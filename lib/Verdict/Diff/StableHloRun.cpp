//===- StableHloRun.cpp - Reads the probes of StableHLO's interpreter -----===//
//
// Each line of `index.csv` is `id,type,path`, and nothing is quoted. The dtype
// in a `.npy` file can be wrong: f16 is `u2` there, and complex<f32> is `f8`.
//
//===----------------------------------------------------------------------===//

#include "Record/Array.h"
#include "Support/TextFile.h"
#include "Verdict/Diff/Compare.h"
#include "Verdict/Diff/Graph.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

/// Takes what stands between the brackets of `tensor<2x3xf32>`.
static const record::ElementType &parseType(StringRef text,
                                            std::vector<int64_t> &shape) {
  for (uint64_t size = 0;
       !text.consumeInteger(10, size) && text.consume_front("x");)
    shape.push_back(static_cast<int64_t>(size));
  return record::ElementType::get(text);
}

static record::Status addLine(StringRef line, Graph &graph,
                              StringMap<size_t> &probes) {
  auto [id, rest] = line.split(",tensor<");
  auto [typeText, path] = rest.split(">,");
  if (path.empty())
    return record::Error{"expected 'id,tensor<...>,file'"};
  record::Observation seen;
  seen.type = &parseType(typeText, seen.shape);
  if (!seen.type->isStorable())
    return record::Error{
        ("the type 'tensor<" + typeText + ">' is not supported").str()};
  // The path starts where the interpreter ran, and the folder may have moved.
  seen.file = path.substr(path.find_last_of("/\\") + 1);
  std::optional<Dump> dump;
  SONDE_RETURN_IF_FAILED(Dump::open(graph.run.folder, seen, dump));
  seen.summary = summarize(*dump, seen);

  auto [entry, isNew] = probes.try_emplace(id, probes.size());
  if (isNew) {
    plan::ProbeInfo &probe = graph.run.probes.emplace_back();
    probe.name = id;
    probe.op = "interpreter.probe";
    probe.isPost = true;
    // With debug info, an id is the name of a location, a dot and a number.
    probe.values.emplace_back().variable =
        id.contains('.') ? id.rsplit('.').first : "";
  }
  Node &node = graph.nodes.emplace_back();
  node.probe = entry->second;
  node.hit = ++graph.run.probes[node.probe].totals.hits;
  node.seen = std::move(seen);
  return record::Status::success();
}

record::Status diff::readStableHloRun(const std::filesystem::path &folder,
                                      Graph &graph) {
  std::string path = folder / "index.csv";
  auto file = MemoryBuffer::getFile(path);
  if (!file)
    return record::Error{"cannot read '" + path +
                         "': " + file.getError().message()};
  graph.knowsOps = false;
  graph.run.folder = folder;
  graph.run.isComplete = true;
  std::optional<StringRef> text = decodeText((*file)->getBuffer());
  if (!text)
    return record::Error{kNotUtf8, path, 1};
  StringMap<size_t> probes;
  unsigned number = 0;
  for (StringRef line : split(*text, '\n')) {
    ++number;
    if (line.trim().empty())
      continue;
    if (record::Status status = addLine(line.trim(), graph, probes);
        failed(status))
      return record::Error{status.getMessage(), path, number};
  }
  if (probes.empty())
    return record::Error{"the index lists no probes", path, 1};
  return record::Status::success();
}
