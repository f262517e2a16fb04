//===- DiffJson.cpp - A diff as JSON --------------------------------------===//

#include "Support/JsonText.h"
#include "Verdict/Report/DiffReport.h"
#include "Verdict/Report/RunReport.h"

#include <cmath>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;
using namespace sonde::report;

static json::Value finiteOrNull(double number) {
  return std::isfinite(number) ? json::Value(number) : nullptr;
}

static json::Object describeSite(const Graph &graph, NodeId id) {
  json::Object site = describeProbe(graph.run, graph.nodes[id].probe);
  site["op"] = toJsonText(graph.getOp(id));
  site["value"] = textOrNull(graph.getName(id));
  site["hit"] = graph.nodes[id].hit;
  site["step"] = graph.nodes[id].step;
  return site;
}

json::Object report::toJson(const Diff &diff, const Pair &pair) {
  constexpr const char *kOrigins[] = {"own",       "changed",   "unpaired",
                                      "amplified", "inherited", "unknown"};
  constexpr const char *kBases[] = {"elements", "statistics", "shapes"};
  const Comparison &comparison = pair.comparison;
  bool hasElements = comparison.basis == Comparison::Elements;
  NodeRef blamed = pair.getBlamed();
  json::Object site = describeSite(diff.graphs[blamed.side], blamed.id);
  site["seen_at"] = describeSite(diff.graphs[1], pair.nodes[1]);
  site["partner"] = describeSite(diff.graphs[0], pair.nodes[0]);
  site["origin"] = kOrigins[static_cast<size_t>(pair.origin)];
  site["unpaired_source"] =
      pair.origin == Origin::Unpaired
          ? json::Value(
                describeSite(diff.graphs[pair.stranger.side], pair.stranger.id))
          : nullptr;
  site["basis"] = kBases[comparison.basis];
  site["max_abs_error"] = finiteOrNull(comparison.absolute);
  site["max_rel_error"] = finiteOrNull(comparison.error.relative);
  site["error"] = finiteOrNull(comparison.error.overall);
  site["allowed_error"] = finiteOrNull(pair.allowed);
  site["recomputed"] = pair.isRecomputed;
  site["inherited_error"] = finiteOrNull(pair.inherited);
  site["count"] = hasElements ? json::Value(comparison.count) : nullptr;
  site["index"] = hasElements ? json::Value(comparison.index) : nullptr;
  site["text"] = toJsonText(describePair(diff, pair));
  return site;
}

static json::Object toJson(const Diff &diff, const Missing &missing) {
  const Graph &graph = diff.graphs[missing.result.side];
  json::Object site = missing.culprit == kNoNode
                          ? describeSite(graph, missing.result.id)
                          : describeSite(diff.graphs[1], missing.culprit);
  for (const char *key :
       {"partner", "unpaired_source", "error", "count", "index"})
    site[key] = nullptr;
  site["seen_at"] = describeSite(graph, missing.result.id);
  site["origin"] = "missing";
  site["only_in"] = missing.result.side == 0 ? "first" : "second";
  site["text"] = toJsonText(describeMissing(diff, missing));
  return site;
}

static json::Value describeFirst(const Diff &diff) {
  if (const Pair *first = diff.findFirst())
    return report::toJson(diff, *first);
  if (!diff.missing.empty())
    return ::toJson(diff, diff.missing.front());
  return nullptr;
}

static void addVerdict(const Diff &diff, json::OStream &json) {
  std::vector<std::string> doubts = diff.listDoubts();
  json.attribute("verdict", diff.hasFinding() ? "differ"
                            : doubts.empty()  ? "agree"
                                              : "undecided");
  json.attribute("rank", diff.getRank().index);
  json.attribute("first_divergence", describeFirst(diff));
  json.attributeArray("doubts", [&] {
    for (const std::string &doubt : doubts)
      json.value(toJsonText(doubt));
  });
}

static void addDetails(const Diff &diff, json::OStream &json) {
  auto addPairs = [&](StringRef key,
                      function_ref<bool(const Pair &)> isListed) {
    json.attributeArray(key, [&] {
      for (const Pair &pair : make_filter_range(diff.pairs, isListed))
        json.value(report::toJson(diff, pair));
    });
  };
  json.attribute("paired", diff.pairs.size());
  json.attribute("identical", diff.count(Comparison::Identical));
  json.attribute("close", diff.count(Comparison::Close));
  json.attribute("not_compared", diff.count(Comparison::Unknown));
  json.attribute("precision", diff.sharedPrecision
                                  ? toJsonText(diff.sharedPrecision->name)
                                  : nullptr);
  addPairs("adds_error", std::mem_fn(&Pair::addsError));
  addPairs("different", std::mem_fn(&Pair::differs));
  addPairs("undone", std::mem_fn(&Pair::isUndone));
  addPairs("undecided", [](const Pair &pair) {
    return pair.comparison.outcome == Comparison::Undecided;
  });
  json.attributeArray("missing", [&] {
    for (const Missing &missing : diff.missing)
      json.value(::toJson(diff, missing));
  });
  json.attributeArray("runs", [&] {
    for (unsigned side : {0, 1})
      json.object([&] {
        const Graph &graph = diff.graphs[side];
        json.attribute("complete", graph.run.isComplete);
        json.attribute("unstored_hits", graph.numUnstoredHits);
        json.attributeArray("unpaired", [&] {
          for (NodeId id : diff.unpaired[side])
            json.value(describeSite(graph, id));
        });
      });
  });
}

void report::printJson(const Diffs &diffs, raw_ostream &os) {
  json::OStream json(os);
  json.object([&] {
    json.attribute("format", "sonde-diff");
    json.attribute("format_version", 1);
    const Diff &chief = diffs.getChief();
    addVerdict(chief, json);
    addDetails(chief, json);
    json.attributeArray("ranks", [&] {
      for (const Diff &diff : diffs.ranks)
        json.object([&] { addVerdict(diff, json); });
    });
  });
  os << '\n';
}
