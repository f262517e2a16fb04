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
  row["hits"] = graph.nodes[id].hit;
  row["header"] = toJsonText(text);
  return row;
}

static void addRows(const Diff &diff, json::OStream &json) {
  SourceLines sources;
  const Pair *first = diff.findFirst();
  for (const Pair &pair : diff.pairs) {
    json::Object row = describeRow(diff.graphs[1], pair.nodes[1],
                                   describePair(diff, pair), sources);
    if (pair.comparison.outcome != Comparison::Unknown)
      row["error"] = std::fmin(pair.comparison.overall, DBL_MAX);
    if (pair.differs())
      row["differs"] = true;
    if (&pair == first || pair.addsError())
      row["mark"] = &pair == first ? "first difference" : "adds error";
    json.value(std::move(row));
  }
  for (unsigned side : {0, 1})
    for (NodeId id : diff.unpaired[side])
      json.value(describeRow(diff.graphs[side], id,
                             side == 0 ? "only in the first run"
                                       : "only in the second run",
                             sources));
}

void report::printHtml(const Diff &diff, raw_ostream &os) {
  std::string finding;
  raw_string_ostream findingStream(finding);
  printText(diff, /*maxRows=*/3, findingStream);
  auto addRank = [&](json::OStream &json) {
    json.object([&] {
      json.attribute("rank", diff.graphs[1].run.rank.index);
      json.attributeArray("rows", [&] { addRows(diff, json); });
    });
  };
  printPage("diff", finding, addRank, os);
}
