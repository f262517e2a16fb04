//===- Diff.cpp - The diff command ----------------------------------------===//

#include "Commands/Diff.h"
#include "Verdict/Report/DiffReport.h"

using namespace sonde;
using namespace sonde::report;
using namespace sonde::commands;

ExitStatus commands::runDiff(const DiffOptions &options, llvm::raw_ostream &out,
                             llvm::raw_ostream &err) {
  diff::ToleranceRules rules;
  diff::Diffs diffs;
  record::Status status =
      rules.parse(options.rtol, options.atol, options.tolerances);
  if (succeeded(status))
    status = diffs.compute(options.first, options.second, std::move(rules));
  if (failed(status))
    return fail(status.getError(), err);
  if (options.format == ReportFormat::Json)
    printJson(diffs, out);
  else if (options.format == ReportFormat::Html)
    printHtml(diffs, out);
  else
    printText(diffs, /*maxRows=*/20, out);
  const diff::Diff &chief = diffs.getChief();
  if (chief.hasFinding())
    return ExitStatus::Finding;
  std::vector<std::string> doubts = chief.listDoubts();
  return doubts.empty() ? ExitStatus::Clean
                        : fail({"cannot decide: " + doubts.front()}, err);
}
