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
  return site;
}

json::Object report::toJson(const Diff &diff, const Pair &pair) {
  constexpr const char *kOrigins[] = {"own",       "changed",   "unpaired",
                                      "amplified", "inherited", "unknown"};
  constexpr const char *kBases[] = {"elements", "statistics", "shapes"};
  const Comparison &comparison = pair.comparison;
  bool hasElements = comparison.basis == Comparison::Elements;
  json::Object site = describeSite(diff.graphs[1], pair.nodes[1]);
  site["partner"] = describeSite(diff.graphs[0], pair.nodes[0]);
  site["origin"] = kOrigins[static_cast<size_t>(pair.origin)];
  NodeId suspect = pair.origin == Origin::Unpaired ? pair.stranger : kNoNode;
  site["unpaired_source"] =
      suspect == kNoNode
          ? json::Value(nullptr)
          : describeSite(diff.graphs[pair.strangerSide], suspect);
  site["basis"] = kBases[comparison.basis];
  site["max_abs_error"] = finiteOrNull(comparison.absolute);
  site["max_rel_error"] = finiteOrNull(comparison.relative);
  site["error"] = finiteOrNull(comparison.overall);
  site["inherited_error"] = finiteOrNull(pair.inherited);
  site["count"] = hasElements ? json::Value(comparison.count) : nullptr;
  site["index"] = hasElements ? json::Value(comparison.index) : nullptr;
  site["text"] = toJsonText(describePair(diff, pair));
  return site;
}

void report::printJson(const Diff &diff, raw_ostream &os) {
  json::OStream json(os);
  auto addPairs = [&](StringRef key,
                      function_ref<bool(const Pair &)> isListed) {
    json.attributeArray(key, [&] {
      for (const Pair &pair : make_filter_range(diff.pairs, isListed))
        json.value(toJson(diff, pair));
    });
  };
  json.object([&] {
    const Pair *first = diff.findFirst();
    json.attribute("format", "sonde-diff");
    json.attribute("format_version", 1);
    json.attribute("first_divergence",
                   first ? json::Value(toJson(diff, *first)) : nullptr);
    json.attribute("paired", diff.pairs.size());
    json.attribute("identical", diff.count(Comparison::Identical));
    json.attribute("close", diff.count(Comparison::Close));
    json.attribute("not_compared", diff.count(Comparison::Unknown));
    json.attribute("precision", diff.sharedPrecision
                                    ? toJsonText(diff.sharedPrecision->name)
                                    : nullptr);
    addPairs("adds_error", std::mem_fn(&Pair::addsError));
    addPairs("different", std::mem_fn(&Pair::differs));
    addPairs("undecided", [](const Pair &pair) {
      return pair.comparison.outcome == Comparison::Undecided;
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
  });
  os << '\n';
}
