//===- RunText.cpp - A run's report for a terminal ------------------------===//

#include "Verdict/Report/RunReport.h"
#include "Verdict/Report/TerminalText.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::report;
using record::Site;

/// How many ops a table lists.
static constexpr size_t kMaxRows = 10;

static std::string describeRank(const record::Run &run) {
  return run.rank.count > 1 ? " on rank " + std::to_string(run.rank.index) : "";
}

/// Returns the module, the phase and the step, for a run that has steps.
static std::string describeScope(const plan::ProbeInfo &probe,
                                 const Site &site) {
  if (!site.step)
    return "";
  std::string path = probe.modulePath.value_or("");
  return (path.empty() ? "" : " in " + printable(path)) +
         (probe.isBackward ? ", backward" : ", forward") + ", step " +
         std::to_string(*site.step);
}

static void printOrigin(const Site &site, StringRef name, raw_ostream &os) {
  switch (site.origin) {
  case Site::Op:
    os << "made by";
    break;
  case Site::Input:
    os << "in the input '" << name << "', read by";
    break;
  case Site::Unprobed:
    os << "from a constant or an op with no probe, read by";
    break;
  case Site::OtherRank:
    os << "from another rank, through";
    break;
  }
}

static void printSite(const record::Run &run, const Site &site, StringRef what,
                      SourceLines &sources, raw_ostream &os) {
  const plan::ProbeInfo &probe = run.probes[site.probe];
  std::string name = printable(getValueName(run, site));
  printOrigin(site, name, os);
  os << " '" << printable(probe.op) << "' at " << describePlace(probe)
     << describeScope(probe, site) << describeRank(run) << '\n';
  if (StringRef code = getCode(probe, sources); !code.empty())
    os << "    " << printable(code) << '\n';
  if (probe.libraryLine > 0) {
    os << "  inside " << printable(probe.libraryFile) << ':'
       << probe.libraryLine << '\n';
    if (StringRef code =
            sources.get(probe.libraryFile, probe.libraryLine).trim();
        !code.empty())
      os << "    " << printable(code) << '\n';
  }

  os << "  " << (site.count > 0 ? std::to_string(site.count) : "some") << " of "
     << record::countElements(site.shape).value_or(0) << " elements"
     << (name.empty() ? "" : " of " + name)
     << (site.count == 1 ? " is " : " are ") << what;
  if (site.count > 0 && site.index.size() == site.shape.size())
    os << ", the first at " << record::describeShape("", site.index);
  if (site.shard)
    os << ", on shard " << *site.shard;
  if (probe.isInLoop && site.step)
    os << ", in iteration " << site.hit - 1;
  os << "; hit " << site.hit << " of " << printable(probe.name);
  if (probe.traceLine > 0)
    os << ", " << printable(probe.traceFile) << ':' << probe.traceLine;
  os << '\n';
}

static void printNoBlame(const RunReport &report, raw_ostream &os) {
  for (const RunReport::Part &part : report.parts) {
    const record::RecordedResult *result = part.run.findResultWithNan();
    if (!result)
      continue;
    os << "NaN in " << printable(result->name) << describeRank(part.run)
       << ", from an input, a constant or an op with no probe\n";
    return;
  }
  bool hasDiscarded = any_of(report.parts, [](const RunReport::Part &part) {
    return !part.run.remarks.discarded.empty();
  });
  bool hasVanished = any_of(report.parts, [](const RunReport::Part &part) {
    return part.run.remarks.hasVanishedNan;
  });
  if (hasVanished)
    os << "A NaN leaves the program, but no run with probes shows it. It may "
          "depend on "
          "how the compiler fuses or orders the ops\n";
  else if (report.hasNan())
    os << "A NaN leaves the program, from an input, a constant or an op with "
          "no probe\n";
  else if (report.hasGaps())
    os << "No NaN in what was judged\n";
  else if (hasDiscarded && report.isComplete())
    os << "No NaN leaves the program\n";
  else if (all_of(report.parts, [](const RunReport::Part &part) {
             return part.hitProbes.empty() && !part.run.numSteps;
           }))
    os << "No probe was hit, so no op was checked for NaN\n";
  else
    os << (report.isComplete() ? "No NaN\n" : "No NaN in what was recorded\n");
}

static void printNan(const RunReport &report, raw_ostream &os) {
  const RunReport::Part *first = report.findFirstNan();
  if (!first)
    return printNoBlame(report, os);
  const record::Run &run = first->run;
  SourceLines sources;
  bool isInfinite = run.firstNan->isInfinite;
  os << (isInfinite ? "Infinite loss: " : "First NaN: ");
  printSite(run, run.firstNan->site, isInfinite ? "infinite" : "NaN", sources,
            os);
  if (run.numSteps && !isInfinite && !run.firstNan->reached.empty())
    os << "  It reached " << printable(run.firstNan->reached) << '\n';
  if (!run.firstNan->hasArrived)
    os << "  This is the first NaN that was made. "
       << (run.isComplete ? "It was not followed to a result"
                          : "The run ended early")
       << ", so it may have been discarded\n";
  if (run.firstNan->cause) {
    os << "Cause: an infinity ";
    printSite(run, *run.firstNan->cause, "infinite", sources, os);
  }
  for (const RunReport::Part &part : report.parts)
    if (&part != first && part.run.firstNan)
      os << "Also a NaN" << describeRank(part.run) << ", at "
         << describePlace(part.run.probes[part.run.firstNan->site.probe])
         << '\n';
  std::filesystem::path folder = run.folder / record::kNanFolder;
  if (std::error_code code; exists(folder / record::kReproducerFile, code))
    os << "Replay: sonde run "
       << quoteForShell(folder / record::kReproducerFile) << " --input "
       << quoteForShell(folder) << " --probe nan -o replay\n";
  if (std::error_code code; exists(run.folder / record::kScriptFile, code))
    os << "Replay: python " << quoteForShell(run.folder / record::kScriptFile)
       << '\n';
}

static void printRemarks(const record::Run &run, raw_ostream &os) {
  SourceLines sources;
  if (run.remarks.infinity && !run.firstNan) {
    os << "An infinity leaves the program: ";
    printSite(run, *run.remarks.infinity, "infinite", sources, os);
  }
  for (const Site &site : ArrayRef(run.remarks.undecided).take_front(kMaxRows))
    os << "It may instead be the NaN from '"
       << printable(run.probes[site.probe].op) << "' at "
       << describePlace(run.probes[site.probe]) << describeRank(run)
       << "; a table keeps too little to tell\n";
  ArrayRef<Site> discarded = run.remarks.discarded;
  for (const Site &site : discarded.take_front(kMaxRows))
    os << "Discarded: a NaN from '" << printable(run.probes[site.probe].op)
       << "' at " << describePlace(run.probes[site.probe])
       << describeScope(run.probes[site.probe], site) << describeRank(run)
       << '\n';
  if (discarded.size() > kMaxRows)
    os << "and those of " << discarded.size() - kMaxRows << " more ops\n";
}

void report::printFinding(const RunReport &report, raw_ostream &os) {
  if (report.has("nan"))
    printNan(report, os);
  for (const RunReport::Part &part : report.parts) {
    const record::Run &run = part.run;
    printRemarks(run, os);
    for (const std::string &gap : run.gaps)
      os << "Not judged" << describeRank(run) << ": " << printable(gap) << '\n';
    if (!run.isComplete) {
      os << "The run is incomplete" << describeRank(run) << "; ";
      if (!run.lastHit)
        os << "it recorded no probe\n";
      else
        os << "the last recorded probe is "
           << printable(run.probes[run.lastHit->probe].name) << ", hit "
           << run.lastHit->number << ", at "
           << describePlace(run.probes[run.lastHit->probe]) << '\n';
    }
    if (!run.dumps)
      continue;
    os << "Dumped " << run.dumps->files << " values, " << run.dumps->bytes
       << " bytes" << describeRank(run);
    for (auto [count, reason] :
         {std::pair(run.dumps->overBudget, "over the budget"),
          {run.dumps->filtered, "by the filter on hits"},
          {run.dumps->unsupported, "of types that NumPy lacks"}})
      if (count > 0)
        os << "; left out " << count << ' ' << reason;
    os << '\n';
  }
  for (unsigned rank : report.getMissingRanks())
    os << "The run is incomplete: rank " << rank << " recorded nothing\n";
}

namespace {
struct Row {
  const record::Run *run;
  const record::RecordedProbe *probe;
  double weight;
};
} // namespace

/// Prints the post probes that weigh most, and that `weigh` does not give 0.
static void printTable(const RunReport &report, StringRef title,
                       function_ref<double(const Row &)> weigh,
                       function_ref<std::string(const Row &, double)> describe,
                       raw_ostream &os) {
  std::vector<Row> rows;
  double total = 0;
  for (const RunReport::Part &part : report.parts) {
    for (const RunReport::LastSeen &last : part.hitProbes) {
      Row row{&part.run, &part.run.probes[last.probe], 0};
      if (row.probe->isPost && (row.weight = weigh(row)) > 0)
        rows.push_back(row);
      total += row.weight;
    }
  }
  if (rows.empty())
    return;
  stable_sort(rows, [](const Row &lhs, const Row &rhs) {
    return lhs.weight > rhs.weight;
  });
  os << '\n' << title << '\n';
  for (const Row &row : ArrayRef(rows).take_front(kMaxRows))
    os << formatv("{0}  {1,-28} {2}{3}\n", describe(row, total),
                  printable(row.probe->name), describePlace(*row.probe),
                  describeRank(*row.run));
  if (rows.size() > kMaxRows)
    os << "and " << rows.size() - kMaxRows << " more ops\n";
}

void report::printText(const RunReport &report, raw_ostream &os) {
  printFinding(report, os);
  uint64_t numProbes = 0, numHits = 0;
  for (const RunReport::Part &part : report.parts) {
    numProbes += part.hitProbes.size();
    for (const record::RecordedProbe &probe : part.run.probes)
      numHits += probe.totals.hits;
  }
  // A watch stores only the steps that have something to show.
  if (std::optional<uint64_t> numSteps = report.parts.front().run.numSteps)
    os << (report.isComplete() ? "Watched " : "Watched at least ") << *numSteps
       << (*numSteps == 1 ? " step" : " steps") << ", and stored ";
  os << numHits << " hits of " << numProbes << " probes";
  if (report.parts.size() > 1)
    os << " on " << report.parts.size() << " ranks";
  os << (report.has("nan") ? "\n" : "; the nan probe was off\n");

  printTable(
      report, "   own ms  share       hits  slowest ops",
      [](const Row &row) {
        return static_cast<double>(row.probe->totals.ownNanoseconds);
      },
      [](const Row &row, double total) {
        return formatv("{0,9:F3} {1,6:P0} {2,10}", row.weight / 1e6,
                       row.weight / total, row.probe->totals.hits)
            .str();
      },
      os);
  printTable(
      report, "        min         max  largest values",
      [](const Row &row) {
        auto [low, high] =
            row.probe->totals.extent.range.value_or(std::pair(0, 0));
        return std::max(-low, high);
      },
      [](const Row &row, double) {
        return formatv("{0,11:e3} {1,11:e3}",
                       row.probe->totals.extent.range->first,
                       row.probe->totals.extent.range->second)
            .str();
      },
      os);
}
