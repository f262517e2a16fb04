//===- Diff.cpp - The diff command ----------------------------------------===//

#include "Commands/Diff.h"
#include "Verdict/Report/DiffReport.h"

using namespace sonde;
using namespace sonde::report;
using namespace sonde::commands;

/// Inputs that agree say nothing about the programs.
static bool comparesAnyOp(const diff::Diff &diff) {
  return llvm::any_of(diff.pairs, [&](const diff::Pair &pair) {
    return pair.comparison.outcome != diff::Comparison::Unknown &&
           !diff.graphs[1].nodes[pair.nodes[1]].isInput;
  });
}

ExitStatus commands::runDiff(const DiffOptions &options, llvm::raw_ostream &out,
                             llvm::raw_ostream &err) {
  diff::ToleranceRules rules;
  diff::Diff diff;
  record::Status status =
      rules.parse(options.rtol, options.atol, options.tolerances);
  if (succeeded(status))
    status = diff.compute(options.first, options.second, std::move(rules));
  if (failed(status))
    return fail(status.getError(), err);
  if (options.format == ReportFormat::Json)
    printJson(diff, out);
  else if (options.format == ReportFormat::Html)
    printHtml(diff, out);
  else
    printText(diff, /*maxRows=*/20, out);
  if (diff.findFirst())
    return ExitStatus::Finding;
  if (!comparesAnyOp(diff))
    return fail({"no op of one run could be compared with an op of the other"},
                err);
  if (!diff.graphs[0].run.isComplete || !diff.graphs[1].run.isComplete)
    return fail({"a run is incomplete, so the two may still differ"}, err);
  return ExitStatus::Clean;
}
