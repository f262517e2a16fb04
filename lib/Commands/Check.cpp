//===- Check.cpp - The check command --------------------------------------===//

#include "Commands/Check.h"
#include "Analysis/Frames.h"
#include "Commands/LoadProgram.h"
#include "Dialect/Trace/IR/Recording.h"
#include "Verdict/Report/Baseline.h"
#include "Verdict/Report/SyncOverview.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::report;
using namespace sonde::commands;

static std::string findCode(const Frame &frame, SourceLines &sources) {
  return normalizeCode(frame.text.empty() ? sources.get(frame.file, frame.line)
                                          : StringRef(frame.text));
}

static void reportMissingParts(ModuleOp module) {
  if (Operation *recording = module.lookupSymbol("recording"))
    recording->walk([](Operation *op) {
      if (auto reason =
              op->getAttrOfType<StringAttr>(trace::kNotJudgedAttrName))
        emitError(op->getLoc(), reason.getValue());
    });
}

static void checkInputs(const CheckOptions &options, Workspace &workspace,
                        SyncReport &report) {
  MLIRContext &context = workspace.context;
  FailureOr<HostSyncChecker> checker =
      HostSyncChecker::create(&context, options.analysis);
  if (failed(checker))
    return;
  LoadOptions loading{options.tool, options.stage, options.splitsInput,
                      /*refusesPython=*/true};
  for (const std::string &input : options.inputs) {
    bool wasRead = false;
    loadEach(input, workspace, loading, [&](ModuleOp module) {
      wasRead = true;
      if (options.level == SyncLevel::Off)
        return;
      for (HostSync &sync : checker->check(module, report.coverage)
                                .value_or(std::vector<HostSync>())) {
        std::string code = findCode(sync.frame, workspace.sources);
        const Frame *library = sync.getLibraryFrame();
        std::string libraryCode =
            library ? findCode(*library, workspace.sources) : "";
        report.findings.push_back(
            {std::move(sync), input, std::move(code), std::move(libraryCode)});
      }
      reportMissingParts(module);
    });
    report.numInputs += wasRead;
  }
  if (options.level == SyncLevel::Off)
    return;

  if (!options.baseline.empty())
    (void)applyBaseline(options.baseline, report, &context);
  // A file that was not read may be the one that needs a waiver or an entry.
  if (!report.errors.empty()) {
    report.numFixed = 0;
    return;
  }
  report.staleWaivers = checker->getStaleWaivers();
  if (!options.newBaseline.empty())
    (void)writeBaseline(options.newBaseline, report, &context);
}

static void printDiagnostics(const SyncReport &report, bool showsAll,
                             Workspace &workspace, raw_ostream &out) {
  MLIRContext &context = workspace.context;
  if (report.level == SyncLevel::Off)
    return;
  DiagnosticPrinter printer(&context, workspace.sources, out);
  auto severity = report.level == SyncLevel::Error
                      ? DiagnosticSeverity::Error
                      : DiagnosticSeverity::Warning;
  for (const SyncReport::Finding &finding : report.findings)
    if (finding.counts() && (showsAll || !finding.sync.run))
      emitHostSync(&context, finding.sync, severity);
  if (!showsAll)
    printOverview(report, workspace.sources, out);
  for (const SyncCoverage::Gap &gap : report.coverage.gaps)
    emitCoverageGap(&context, gap, severity);
  for (const Waiver &waiver : report.staleWaivers)
    emitStaleWaiver(&context, waiver);
  printSummary(report, out);
}

ExitStatus commands::runCheck(const CheckOptions &options, raw_ostream &out,
                              raw_ostream &err) {
  Workspace workspace(err);
  MLIRContext &context = workspace.context;
  workspace.sources.root = options.analysis.sourceRoot;
  SyncReport report;
  report.level = options.level;
  {
    ScopedDiagnosticHandler recorder(&context, [&](Diagnostic &diag) {
      if (diag.getSeverity() == DiagnosticSeverity::Error)
        report.errors.push_back({diag.str(), getBestFrame(diag.getLocation())});
      return failure();
    });
    if (options.level == SyncLevel::Off && !options.newBaseline.empty())
      emitError(UnknownLoc::get(&context),
                "level 0 finds nothing to write to a baseline");
    else
      checkInputs(options, workspace, report);
  }

  if (options.format == CheckFormat::Json)
    printJson(report, out);
  else if (options.format == CheckFormat::Sarif)
    printSarif(report, out);
  else if (options.format == CheckFormat::Html)
    printHtml(report, workspace.sources, out);
  else
    printDiagnostics(report, options.showsAll, workspace, out);

  if (!report.isComplete())
    return ExitStatus::Failure;
  // Writing a baseline accepts what is there.
  bool fails = options.level == SyncLevel::Error &&
               options.newBaseline.empty() && report.countSyncs() != 0;
  return fails ? ExitStatus::Finding : ExitStatus::Clean;
}
