//===- DiffHtml.cpp - A diff as one page ----------------------------------===//

#include "Support/JsonText.h"
#include "Verdict/Report/DiffReport.h"
#include "Verdict/Report/Page.h"

#include <cfloat>
#include <cmath>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;
using namespace sonde::report;

static json::Object describeRow(const Graph &graph, NodeId id, StringRef text,
                                SourceLines &sources) {
  json::Object row = describePageRow(graph.getProbe(id), sources);
  if (graph.nodes[id].isInput)
    row["op"] = toJsonText(("input " + graph.getName(id)).str());
  if (const std::optional<std::string> &path = graph.getProbe(id).modulePath)
    row["module"] = toJsonText(*path);
  if (graph.getProbe(id).isBackward)
    row["backward"] = true;
  row["hits"] = graph.nodes[id].hit;
  row["header"] = toJsonText(text);
  return row;
}

static void addRows(const Diff &diff, json::OStream &json) {
  SourceLines sources;
  const Pair *first = diff.findFirst();
  for (const Pair &pair : diff.pairs) {
    NodeRef blamed = pair.getBlamed();
    json::Object row = describeRow(diff.graphs[blamed.side], blamed.id,
                                   describePair(diff, pair), sources);
    if (pair.comparison.outcome != Comparison::Unknown && !pair.isUndone) {
      row["error"] = std::fmin(pair.comparison.error.overall, DBL_MAX);
      row["allowed"] = std::fmin(pair.allowed, DBL_MAX);
    }
    if (pair.differs())
      row["differs"] = true;
    if (&pair == first || pair.addsError())
      row["mark"] = &pair == first ? "first difference" : "adds error";
    json.value(std::move(row));
  }
  for (const Missing &missing : diff.missing)
    json.value(describeRow(diff.graphs[missing.result.side], missing.result.id,
                           describeMissing(diff, missing), sources));
  for (unsigned side : {0, 1})
    for (NodeId id : diff.unpaired[side])
      json.value(describeRow(diff.graphs[side], id,
                             side == 0 ? "only in the first run"
                                       : "only in the second run",
                             sources));
}

void report::printHtml(const Diffs &diffs, raw_ostream &os) {
  std::string finding;
  raw_string_ostream findingStream(finding);
  printText(diffs, /*maxRows=*/3, findingStream);
  const Diff &chief = diffs.getChief();
  auto addRanks = [&](json::OStream &json) {
    for (const Diff &diff : diffs.ranks)
      json.object([&] {
        json.attribute("rank", diff.getRank().index);
        json.attribute("isFirst", &diff == &chief);
        json.attributeArray("rows", [&] { addRows(diff, json); });
      });
  };
  printPage("diff", finding, addRanks, os);
}
