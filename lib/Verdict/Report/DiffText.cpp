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
    return (graph.arrays.empty() || graph.knowsOps ? "the program's "
                                                   : "the array ") +
           name;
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
  else if (comparison.count > 0)
    os << comparison.count
       << (comparison.count > 1 ? " elements are" : " element is")
       << " out of tolerance; ";
  else
    os << (comparison.outcome == Comparison::Different
               ? "the error as a whole is too large; "
               : "within tolerance; ");
  if (comparison.basis == Comparison::Elements)
    os << format("largest error %.3g, relative %.3g; ", comparison.absolute,
                 comparison.error.relative)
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
    if (pair.isRecomputed)
      return "The error is the op's own: the first run's op gives another "
             "result for these operands";
    if (const Node &node = diff.getNode(pair, 0);
        pair.inherited == 0 &&
        node.operandHash != diff.getNode(pair, 1).operandHash &&
        diff.graphs[0].knowsOps && diff.graphs[1].knowsOps)
      return "The error is the op's own: it reads values that agree, but maybe "
             "others, or in another order";
    return pair.inherited == 0
               ? "The error is the op's own: its operands are identical"
               : "The error is the op's own: its operands agree, to " +
                     inherited;
  case Origin::Changed:
    return "The op adds error: its constants, order of operands or precision "
           "differ";
  case Origin::Unpaired:
    if (pair.isBlind)
      return "In the second run, that op's probes no longer see its operands. "
             "The error is from it, or from an op before it from this one on";
    return std::string("The error may be from an op that only the ") +
           kSides[pair.stranger.side] + " run has: " +
           describeNode(diff.graphs[pair.stranger.side], pair.stranger.id);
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
  if (pair.isUndone)
    return "computed in another way, as later values agree";
  std::string where;
  if (pair.differs() && (pair.isBlind || pair.culprit != pair.nodes[1]))
    where = "in " + describeNode(diff.graphs[1], pair.nodes[1]) + ", ";
  return where + describeComparison(pair.comparison,
                                    *diff.graphs[0].nodes[pair.nodes[0]].seen,
                                    *diff.graphs[1].nodes[pair.nodes[1]].seen);
}

std::string report::describePair(const Diff &diff, const Pair &pair) {
  return describeValues(diff, pair) +
         (pair.differs() ? ". " + describeOrigin(diff, pair) : "");
}

std::string report::describeMissing(const Diff &diff, const Missing &missing) {
  auto [side, id] = missing.result;
  return describeNode(diff.graphs[side], id) + " is missing from the " +
         kSides[1 - side] + " run";
}

static void printCulprit(const Graph &graph, NodeId id, raw_ostream &os) {
  os << "First difference: " << describeNode(graph, id) << '\n';
  SourceLines sources;
  if (StringRef code = getCode(graph.getProbe(id), sources);
      !code.empty() && !graph.nodes[id].isInput)
    os << "    " << printable(code) << '\n';
}

void report::printFirstDifference(const Diff &diff, raw_ostream &os) {
  if (const Pair *first = diff.findFirst()) {
    NodeRef blamed = first->getBlamed();
    printCulprit(diff.graphs[blamed.side], blamed.id, os);
    os << "  " << describeValues(diff, *first) << '\n';
    if (diff.graphs[0].knowsOps || diff.graphs[1].knowsOps ||
        !diff.getNode(*first, 1).isResult)
      os << "  " << describeOrigin(diff, *first) << '\n';
    if (first->comparison.basis == Comparison::Elements &&
        first->allowed > 1e-30 &&
        first->allowed < first->comparison.error.overall)
      os << format("  Overall the error is %.2g, and rounding allows %.2g\n",
                   first->comparison.error.overall, first->allowed);
  } else if (!diff.missing.empty()) {
    const Missing &missing = diff.missing.front();
    if (missing.culprit != kNoNode)
      printCulprit(diff.graphs[1], missing.culprit, os);
    os << (missing.culprit != kNoNode ? "  " : "First difference: ")
       << describeMissing(diff, missing) << '\n';
  } else {
    os << (diff.listDoubts().empty()
               ? "No difference in the values that were compared\n"
               : "Cannot decide whether the runs agree\n");
  }
}

static void printCounts(const Diff &diff, raw_ostream &os) {
  os << diff.pairs.size()
     << (diff.pairs.size() == 1 ? " value has a partner: "
                                : " values have partners: ")
     << diff.count(Comparison::Identical) << " identical";
  for (auto [outcome, words] :
       {std::pair(Comparison::Close, " within tolerance"),
        {Comparison::Different, " different"},
        {Comparison::Undecided, " undecided"},
        {Comparison::Unknown, " not comparable"}})
    if (size_t count = diff.count(outcome))
      os << ", " << count << words;
  if (size_t count = count_if(diff.pairs, std::mem_fn(&Pair::isUndone)))
    os << ", " << count << " computed in another way";
  os << '\n';
}

/// Says what the runs cannot show.
static void printLimits(const Diff &diff, raw_ostream &os) {
  if (diff.sharedPrecision)
    os << "The runs differ in precision, so the rounding of "
       << printable(diff.sharedPrecision->name) << " is allowed\n";
  if (any_of(diff.pairs, [](const Pair &pair) {
        return pair.differs() &&
               pair.comparison.basis == Comparison::Statistics;
      }))
    os << "Statistics cannot show where in a tensor an error is; record both "
          "runs with the dump probe\n";
  for (const std::string &doubt : diff.listDoubts())
    os << "Not judged: " << printable(doubt) << '\n';
}

static void printRanks(const Diffs &diffs, raw_ostream &os) {
  size_t numDiffering = count_if(diffs.ranks, std::mem_fn(&Diff::hasFinding));
  os << numDiffering << " of " << diffs.ranks.size() << " ranks "
     << (numDiffering == 1 ? "differs" : "differ") << "; this is rank "
     << diffs.getChief().getRank().index << '\n';
}

void report::printText(const Diffs &diffs, size_t maxRows, raw_ostream &os) {
  const Diff &diff = diffs.getChief();
  printFirstDifference(diff, os);
  if (diffs.ranks.size() > 1)
    printRanks(diffs, os);
  printCounts(diff, os);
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
                NodeRef blamed = pair.getBlamed();
                return describeNode(diff.graphs[blamed.side], blamed.id) +
                       "\n    " + describeValues(diff, pair);
              });
  };
  printList(
      "Results that only one run has:", diff.missing,
      [&](const Missing &missing) { return describeMissing(diff, missing); });
  printPairs("Ops that add error:", std::mem_fn(&Pair::addsError));
  printPairs("Ops where the error grows more than expected, by their nature or "
             "by a fault:",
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
  // A port has hundreds of ops of its own.
  maxRows = std::min<size_t>(maxRows, 8);
  for (unsigned side : {0, 1})
    printList(
        Twine("Only in the ") + kSides[side] + " run:", diff.unpaired[side],
        [&](NodeId id) { return describeNode(diff.graphs[side], id); });
}
