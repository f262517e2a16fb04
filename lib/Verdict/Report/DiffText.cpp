//===- DiffText.cpp - A diff for a terminal -------------------------------===//

#include "Record/Array.h"
#include "Verdict/Report/DiffReport.h"
#include "Verdict/Report/RunReport.h"
#include "Verdict/Report/TerminalText.h"
#include "llvm/Support/Format.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;
using namespace sonde::report;

static constexpr const char *kSides[] = {"first", "second"};

static std::string describeNode(const Graph &graph, NodeId id) {
  const plan::ProbeInfo &probe = graph.getProbe(id);
  std::string name = printable(graph.getName(id));
  if (graph.nodes[id].isInput)
    return "the input '" + name + "'";
  if (graph.nodes[id].isResult)
    return "the program's " + name;
  return "'" + printable(probe.op) + "' at " + describePlace(probe) + " (" +
         (name.empty() ? "" : name + ", ") + "hit " +
         std::to_string(graph.nodes[id].hit) + " of " + printable(probe.name) +
         ')';
}

std::string report::describeComparison(const Comparison &comparison,
                                       const record::Observation &first,
                                       const record::Observation &second) {
  if (comparison.outcome == Comparison::Identical)
    return "identical";
  if (comparison.outcome == Comparison::Undecided)
    return first.summary->hasHashLike(*second.summary)
               ? "the bytes differ, but the statistics agree"
               : "the statistics agree, but a table's checksum compares only "
                 "with another table's";
  if (comparison.basis == Comparison::Shapes)
    return printable(record::describeShape(first.type->name, first.shape) +
                     " became " +
                     record::describeShape(second.type->name, second.shape));
  if (StringRef(comparison.statistic) == "hash")
    return "the hashes differ";
  std::string text;
  raw_string_ostream os(text);
  if (comparison.basis == Comparison::Statistics)
    os << "the " << comparison.statistic;
  else
    os << (comparison.count ? std::to_string(comparison.count) : "no")
       << (comparison.count > 1 ? " elements are" : " element is")
       << format(" out of tolerance; largest error %.3g, relative %.3g; ",
                 comparison.absolute, comparison.relative)
       << "element " << record::describeShape("", comparison.index);
  os << format(" went from %.7g to %.7g", comparison.first, comparison.second);
  if (first.type != second.type)
    os << "; " << printable(first.type->name) << " became "
       << printable(second.type->name);
  return text;
}

static std::string describeOrigin(const Diff &diff, const Pair &pair) {
  std::string inherited;
  raw_string_ostream(inherited) << format("%.2g", pair.inherited);
  std::string source =
      pair.source == kNoNode
          ? ""
          : ", which begins at " + describeNode(diff.graphs[1], pair.source);
  switch (pair.origin) {
  case Origin::Own:
    if (diff.graphs[1].nodes[pair.nodes[1]].isInput)
      return "The runs were given different inputs";
    if (diff.graphs[1].nodes[pair.nodes[1]].isResult)
      return "No op that was compared explains it";
    return pair.inherited == 0
               ? "The error is the op's own: its operands are identical"
               : "The error is the op's own: its operands agree, to " +
                     inherited;
  case Origin::Changed:
    return "The op adds error: its constants, order of operands or precision "
           "differ";
  case Origin::Unpaired:
    return std::string("The error may be from an op that only the ") +
           kSides[pair.strangerSide] + " run has: " +
           describeNode(diff.graphs[pair.strangerSide], pair.stranger);
  case Origin::Amplified:
    return "The op amplifies or adds to its operands' error of " + inherited +
           source;
  case Origin::Inherited:
    return "The op inherits its operands' error of " + inherited + source;
  case Origin::Unknown:
    break;
  }
  return "The runs do not show whether the error is inherited";
}

static std::string describeValues(const Diff &diff, const Pair &pair) {
  if (pair.comparison.outcome == Comparison::Unknown)
    return "not comparable";
  return describeComparison(pair.comparison,
                            *diff.graphs[0].nodes[pair.nodes[0]].seen,
                            *diff.graphs[1].nodes[pair.nodes[1]].seen);
}

std::string report::describePair(const Diff &diff, const Pair &pair) {
  return describeValues(diff, pair) +
         (pair.differs() ? ". " + describeOrigin(diff, pair) : "");
}

void report::printFirstDifference(const Diff &diff, raw_ostream &os) {
  const Pair *first = diff.findFirst();
  if (!first) {
    os << "No difference in the values that were compared\n";
    return;
  }
  const Graph &graph = diff.graphs[1];
  os << "First difference: " << describeNode(graph, first->nodes[1]) << '\n';
  SourceLines sources;
  if (StringRef code = getCode(graph.getProbe(first->nodes[1]), sources);
      !code.empty() && !graph.nodes[first->nodes[1]].isInput)
    os << "    " << printable(code) << '\n';
  os << "  " << describeValues(diff, *first) << "\n  "
     << describeOrigin(diff, *first) << '\n';
}

/// Says what the runs cannot show.
static void printLimits(const Diff &diff, raw_ostream &os) {
  if (diff.sharedPrecision)
    os << "The runs differ in precision, so all floats are held to the "
          "tolerance of "
       << printable(diff.sharedPrecision->name) << '\n';
  if (any_of(diff.pairs, [](const Pair &pair) {
        return pair.comparison.basis == Comparison::Statistics;
      }))
    os << "Statistics cannot show where in a tensor an error is, elements that "
          "changed "
          "places, or a few small errors; record both runs with the dump "
          "probe\n";
  for (auto [graph, side] : zip_equal(diff.graphs, kSides)) {
    if (!graph.run.isComplete)
      os << "The " << side << " run is incomplete\n";
    if (graph.numUnstoredHits > 0 && !graph.hasOnlyLastHits)
      os << "The " << side << " run did not store " << graph.numUnstoredHits
         << " hits; raise --max-hits to compare them\n";
  }
  if (any_of(diff.graphs, [](const Graph &graph) {
        return graph.hasOnlyLastHits && graph.numUnstoredHits > 0;
      }))
    os << "Only the last hit of each probe is compared, as a table keeps no "
          "more\n";
}

void report::printText(const Diff &diff, size_t maxRows, raw_ostream &os) {
  printFirstDifference(diff, os);
  os << diff.pairs.size()
     << " values have partners: " << diff.count(Comparison::Identical)
     << " identical";
  for (auto [outcome, words] :
       {std::pair(Comparison::Close, " within tolerance"),
        {Comparison::Different, " different"},
        {Comparison::Undecided, " undecided"},
        {Comparison::Unknown, " not comparable"}})
    if (size_t count = diff.count(outcome))
      os << ", " << count << words;
  os << '\n';
  printLimits(diff, os);

  auto printList = [&](const Twine &title, auto &&items, auto describe) {
    size_t count = 0;
    for (const auto &item : items) {
      if (count == 0)
        os << '\n' << title << '\n';
      if (count++ < maxRows)
        os << "  " << describe(item) << '\n';
    }
    if (count > maxRows)
      os << "  and " << count - maxRows << " more; --format json lists all\n";
  };
  auto printPairs = [&](StringRef title,
                        function_ref<bool(const Pair &)> isListed) {
    printList(title, make_filter_range(diff.pairs, isListed),
              [&](const Pair &pair) {
                return describeNode(diff.graphs[1], pair.nodes[1]) + "\n    " +
                       describeValues(diff, pair);
              });
  };
  printPairs("Ops that add error:", std::mem_fn(&Pair::addsError));
  printPairs(
      "Ops where the error grows over tenfold, by their nature or by a fault:",
      [](const Pair &pair) {
        return pair.differs() && pair.origin == Origin::Amplified;
      });
  printPairs("Ops that differ, with operands that the runs do not show:",
             [](const Pair &pair) {
               return pair.differs() && pair.origin == Origin::Unknown;
             });
  printPairs("Ops that are undecided:", [](const Pair &pair) {
    return pair.comparison.outcome == Comparison::Undecided;
  });
  for (unsigned side : {0, 1})
    printList(
        Twine("Only in the ") + kSides[side] + " run:", diff.unpaired[side],
        [&](NodeId id) { return describeNode(diff.graphs[side], id); });
}
