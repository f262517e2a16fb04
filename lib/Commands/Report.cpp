//===- Report.cpp - The report command ------------------------------------===//

#include "Commands/Report.h"
#include "Commands/DefaultProbes.h"
#include "Commands/LoadProgram.h"
#include "Reference/Execution/Reproducer.h"
#include "Verdict/Report/RunReport.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::report;
using namespace sonde::execution;
using namespace sonde::commands;

static LogicalResult addReproducers(const RunReport &report, StringRef path,
                                    raw_ostream &err) {
  Workspace workspace(err);
  OwningOpRef<ModuleOp> program = loadProgram(path, workspace);
  return success(program && succeeded(addDefaultProbes(*program, {"nan"})) &&
                 llvm::all_of(report.parts, [&](const RunReport::Part &part) {
                   return succeeded(writeReproducer(*program, part.run));
                 }));
}

static record::Status print(const RunReport &report, ReportFormat format,
                            raw_ostream &out) {
  if (format == ReportFormat::Perfetto)
    return printPerfetto(report, out);
  if (format == ReportFormat::Json)
    printJson(report, out);
  else if (format == ReportFormat::Html)
    printHtml(report, out);
  else
    printText(report, out);
  return record::Status::success();
}

ExitStatus commands::runReport(const ReportOptions &options, raw_ostream &out,
                               raw_ostream &err) {
  RunReport report;
  if (record::Status status = report.read(options.folder); failed(status))
    return fail(status.getError(), err);
  if (!options.program.empty() &&
      failed(addReproducers(report, options.program, err)))
    return ExitStatus::Failure;
  if (record::Status status = print(report, options.format, out);
      failed(status))
    return fail(status.getError(), err);
  if (report.hasNan())
    return ExitStatus::Finding;
  if (!report.isComplete())
    return fail(
        {"the run is incomplete, so what it did not record was not judged"},
        err);
  if (report.hasGaps())
    return fail({"a part of the program was not judged"}, err);
  return ExitStatus::Clean;
}
