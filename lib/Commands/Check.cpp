//===- Check.cpp - The check command --------------------------------------===//

#include "Commands/Check.h"
#include "Analysis/Frames.h"
#include "Commands/LoadProgram.h"
#include "Report/Baseline.h"
#include "Support/TextFile.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace sonde;

namespace {
/// Finds the text of source lines, reading each file once.
class SourceLines {
public:
  SourceLines(llvm::SourceMgr &sources, StringRef root)
      : sources(sources), root(root) {}

  /// Returns nothing where the file cannot be read.
  StringRef get(const Frame &frame) {
    if (!frame.text.empty())
      return frame.text;
    auto [entry, isNew] = buffers.try_emplace(frame.file, 0);
    if (isNew)
      entry->second = open(frame.file);
    if (entry->second == 0 || frame.line == 0)
      return "";
    const char *line =
        sources.FindLocForLineAndColumn(entry->second, frame.line, 1)
            .getPointer();
    return line ? StringRef(line, std::strcspn(line, "\r\n")) : "";
  }

private:
  unsigned open(const std::string &path) {
    for (unsigned id = sources.getNumBuffers(); id > 0; --id)
      if (sources.getMemoryBuffer(id)->getBufferIdentifier() == path)
        return id;
    std::unique_ptr<llvm::MemoryBuffer> file = openSourceFile(path, root);
    return file ? sources.AddNewSourceBuffer(std::move(file), SMLoc()) : 0;
  }

  llvm::SourceMgr &sources;
  StringRef root;
  llvm::StringMap<unsigned> buffers;
};
} // namespace

static void checkInputs(const CheckOptions &options, Workspace &workspace,
                        SyncReport &report) {
  MLIRContext &context = workspace.context;
  FailureOr<HostSyncChecker> checker =
      HostSyncChecker::create(&context, options.analysis);
  if (failed(checker))
    return;
  SourceLines lines(workspace.sources, options.analysis.sourceRoot);
  for (const std::string &input : options.inputs) {
    OwningOpRef<ModuleOp> module = loadProgram(input, workspace);
    if (!module)
      continue;
    ++report.numInputs;
    if (options.level == SyncLevel::Off)
      continue;
    for (HostSync &sync :
         checker->check(*module).value_or(std::vector<HostSync>())) {
      std::string code = normalizeCode(lines.get(sync.frame));
      report.findings.push_back({std::move(sync), input, std::move(code)});
    }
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

static void printDiagnostics(const SyncReport &report, Workspace &workspace,
                             raw_ostream &out) {
  MLIRContext &context = workspace.context;
  if (report.level == SyncLevel::Off)
    return;
  SourceMgrDiagnosticHandler printer(workspace.sources, &context, out);
  for (const SyncReport::Finding &finding : report.findings)
    if (finding.counts())
      emitHostSync(&context, finding.sync,
                   report.level == SyncLevel::Error
                       ? DiagnosticSeverity::Error
                       : DiagnosticSeverity::Warning);
  for (const Waiver &waiver : report.staleWaivers)
    emitStaleWaiver(&context, waiver);
  printSummary(report, out);
}

ExitStatus sonde::runCheck(const CheckOptions &options, raw_ostream &out,
                           raw_ostream &err) {
  Workspace workspace(err);
  MLIRContext &context = workspace.context;
  if (!options.analysis.sourceRoot.empty())
    workspace.sources.setIncludeDirs({options.analysis.sourceRoot});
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
  else
    printDiagnostics(report, workspace, out);

  if (!report.errors.empty())
    return ExitStatus::Failure;
  // Writing a baseline accepts what is there.
  bool fails = options.level == SyncLevel::Error &&
               options.newBaseline.empty() && report.countSyncs() != 0;
  return fails ? ExitStatus::Finding : ExitStatus::Clean;
}
