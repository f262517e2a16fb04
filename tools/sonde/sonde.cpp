//===- sonde.cpp - Sonde's command line -----------------------------------===//

#include "Analysis/HostSync/HostSyncFlags.h"
#include "Commands/Bisect.h"
#include "Commands/Check.h"
#include "Commands/Collect.h"
#include "Commands/Compile.h"
#include "Commands/Diff.h"
#include "Commands/Report.h"
#include "Commands/Run.h"
#include "Support/Exhaustion.h"
#include "Tools/Tools.h"
#include "sonde/Version.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"

#include <deque>

using namespace sonde;
using namespace sonde::host_sync;
using namespace sonde::execution;
using namespace sonde::commands;
namespace cl = llvm::cl;

namespace {
struct CheckFlags {
  CheckOptions getOptions() {
    return {inputs,
            level,
            format,
            {rules, waivers, cases, libraryPaths, moveCpuTraces,
             externalResults, readSources, sourceRoot},
            baseline,
            newBaseline,
            tool,
            stage,
            splitsInput,
            showsAll};
  }

  cl::SubCommand command{"check", "Report where the host waits for the device"};
  cl::sub sub{command};
  cl::list<std::string> inputs{
      cl::Positional, cl::OneOrMore, sub,
      cl::desc("<MLIR text, MLIR bytecode or Thunder traces; the Python "
               "package also takes --script FILE or -m MODULE>")};
  cl::opt<SyncLevel> level{"level", sub, cl::init(SyncLevel::Warn),
                           cl::desc("What to do about a sync (default: 1)"),
                           getSyncLevelValues()};
  cl::opt<CheckFormat> format{
      "format", sub, cl::init(CheckFormat::Text),
      cl::desc("Form of the report"),
      cl::values(clEnumValN(CheckFormat::Text, "text", "Diagnostics (default)"),
                 clEnumValN(CheckFormat::Json, "json", "One JSON object"),
                 clEnumValN(CheckFormat::Sarif, "sarif", "SARIF 2.1.0"),
                 clEnumValN(CheckFormat::Html, "html", "One page"))};
  cl::opt<bool> showsAll{
      "all", sub, cl::desc("Show each sync of a recorded run with its stack")};
  cl::opt<std::string> baseline{
      "baseline", sub, cl::value_desc("file"),
      cl::desc("Report only the syncs that it lacks")};
  cl::opt<std::string> newBaseline{
      "write-baseline", sub, cl::value_desc("file"),
      cl::desc("Accept the syncs found, into this file")};
  cl::opt<std::string> tool{
      "opt", sub, cl::value_desc("tool"),
      cl::desc("A program like mlir-opt that can read the files' dialects")};
  cl::opt<std::string> stage{
      "stage", sub, cl::value_desc("pass"),
      cl::desc(
          "In a log of passes, the one to check after (default: the last)")};
  cl::opt<bool> splitsInput{
      "split-input-file", sub,
      cl::desc("Check each part between lines of // ----- by itself")};
  cl::list<std::string> waivers{"waivers", sub, cl::value_desc("file"),
                                cl::desc("A list of intended syncs")};
  cl::list<std::string> rules{"rules", sub, cl::value_desc("file"),
                              cl::desc("Rules that describe further ops")};
  cl::list<std::string> cases{
      "cases", sub, cl::CommaSeparated, cl::value_desc("case,..."),
      cl::desc("Target-dependent cases that count as syncs")};
  cl::list<std::string> libraryPaths{
      "library-paths", sub, cl::CommaSeparated, cl::value_desc("part,..."),
      cl::desc("Parts of paths whose frames are not the user's")};
  cl::opt<bool> moveCpuTraces{
      "move-cpu-traces", sub, cl::init(true),
      cl::desc(
          "Check a CPU-only trace as if on an accelerator (default: true)")};
  cl::opt<bool> readSources{
      "read-sources", sub, cl::init(true),
      cl::desc("Look for waivers in source files' comments (default: true)")};
  cl::opt<std::string> sourceRoot{
      "source-root", sub, cl::value_desc("folder"),
      cl::desc("Where the relative paths of source files start")};
  cl::opt<ExternalResults> externalResults{
      "external-results", sub, cl::init(ExternalResults::Arguments),
      cl::desc("Where external functions return tensors"),
      getExternalResultsValues()};
};

/// Has the flags of `launch::listFlags` up to a group.
class ProgramFlags {
public:
  ProgramFlags(cl::sub sub, launch::Flag::Group lastGroup) : sub(sub) {
    for (const launch::Flag &flag : launch::listFlags()) {
      if (flag.group > lastGroup)
        break;
      given.emplace_back(llvm::StringRef(flag.name), sub, cl::desc(flag.help),
                         cl::value_desc(flag.valueName ? flag.valueName : ""),
                         flag.valueName ? cl::ValueRequired
                                        : cl::ValueOptional);
    }
  }

  /// Does nothing unless the user has chosen its command.
  record::Status read(ProgramOptions &options) {
    if (programs.empty())
      return record::Status::success();
    options.programs = programs;
    options.entry = entry;
    options.libraries = libraries;
    for (auto [flag, texts] : llvm::zip(launch::listFlags(), given))
      for (const std::string &text : texts)
        SONDE_RETURN_IF_FAILED(flag.apply(text, options));
    return record::Status::success();
  }

private:
  cl::sub sub;
  cl::list<std::string> programs{
      cl::Positional, cl::OneOrMore, sub,
      cl::desc("<MLIR, or a Thunder forward with or without its backward>")};
  cl::opt<std::string> entry{"entry", sub, cl::value_desc("name"),
                             cl::desc("The function to run")};
  cl::list<std::string> libraries{"shared-libs", sub, cl::CommaSeparated,
                                  cl::value_desc("library,..."),
                                  cl::desc("Libraries with callbacks, or with "
                                           "functions that the program calls")};
  std::deque<cl::list<std::string>> given;
};

struct ToleranceFlags {
  explicit ToleranceFlags(cl::sub sub) : sub(sub) {}

  static std::optional<double> get(const cl::opt<double> &flag) {
    return flag.getNumOccurrences() > 0 ? std::optional<double>(flag)
                                        : std::nullopt;
  }

  cl::sub sub;
  cl::opt<double> relative{"rtol", sub,
                           cl::desc("Relative tolerance (default: by dtype)")};
  cl::opt<double> absolute{
      "atol", sub, cl::desc("Absolute tolerance (default: by dtype and size)")};
};

struct RunFlags {
  RunOptions getOptions(const ProgramOptions &common) {
    RunOptions options{common, probes, {}};
    for (auto [name, flag] : {std::pair("select", &selected),
                              {"max_hits", &maxHits},
                              {"dump_hits", &dumpHits},
                              {"dump_bytes", &dumpBytes}})
      if (flag->getNumOccurrences() > 0)
        options.runtimeOptions.emplace_back(name, *flag);
    return options;
  }

  cl::SubCommand command{"run", "Compile a program for the CPU and run it"};
  cl::sub sub{command};
  ProgramFlags program{sub, launch::Flag::Running};
  cl::list<std::string> probes{
      "probe", sub, cl::CommaSeparated, cl::value_desc("nan|stats|dump|time"),
      cl::desc("A built-in probe, for every op unless the program has probes")};
  cl::opt<std::string> selected{
      "select", sub, cl::value_desc("pattern,..."),
      cl::desc("Switch off the probes with other names")};
  cl::opt<std::string> maxHits{
      "max-hits", sub, cl::value_desc("count"),
      cl::desc("How many hits of a probe are stored (default: 100)")};
  cl::opt<std::string> dumpHits{
      "dump-hits", sub, cl::value_desc("1,5-9,100-/100"),
      cl::desc("Which hits of a probe are dumped (default: all)")};
  cl::opt<std::string> dumpBytes{
      "dump-bytes", sub, cl::value_desc("bytes"),
      cl::desc("How much is dumped at most (default: 1G)")};
};

struct CompileFlags {
  CompileOptions getOptions(const ProgramOptions &common) {
    return {common.programs,
            common.libraries,
            probes,
            common.entry,
            common.inputs.seed,
            {path, target, chip, ptx, toolkit}};
  }

  cl::SubCommand command{"compile", "Make an executable for a CPU or a GPU"};
  cl::sub sub{command};
  ProgramFlags program{sub, launch::Flag::Compiling};
  cl::opt<std::string> path{"o", sub, cl::Required, cl::value_desc("file"),
                            cl::desc("The executable")};
  cl::opt<ExecutableTarget> target{
      "target", sub, cl::init(ExecutableTarget::Cpu), cl::desc("Where it runs"),
      cl::values(
          clEnumValN(ExecutableTarget::Cpu, "cpu",
                     "On the processor (default)"),
          clEnumValN(ExecutableTarget::Cuda, "cuda", "On an NVIDIA GPU"))};
  cl::list<std::string> probes{
      "probe", sub, cl::CommaSeparated, cl::value_desc("nan|stats|dump|time"),
      cl::desc("A built-in probe; a GPU has nan and stats")};
  cl::opt<std::string> chip{
      "chip", sub, cl::value_desc("name"),
      cl::desc("The oldest to run on (default: this processor, or sm_75)")};
  cl::opt<unsigned> ptx{
      "ptx", sub, cl::init(0), cl::value_desc("version"),
      cl::desc("As in 80 for PTX 8.0 (default: the chip's first)")};
  cl::opt<std::string> toolkit{
      "toolkit", sub, cl::value_desc("folder"),
      cl::desc("CUDA's folder, for libdevice (default: $CUDA_HOME)")};
};

struct CollectFlags {
  cl::SubCommand command{"collect",
                         "Turn a returned table of probes into a run folder"};
  cl::sub sub{command};
  cl::opt<std::string> manifest{cl::Positional, cl::Required, sub,
                                cl::desc("<manifest>")};
  cl::opt<std::string> table{cl::Positional, cl::Required, sub,
                             cl::desc("<table>")};
  cl::opt<std::string> folder{"o", sub, cl::Required, cl::value_desc("folder"),
                              cl::desc("The run folder")};
};

struct ReportFlags {
  cl::SubCommand command{"report", "Say what a run found"};
  cl::sub sub{command};
  cl::opt<std::string> folder{cl::Positional, cl::Required, sub,
                              cl::desc("<run folder>")};
  cl::opt<ReportFormat> format{
      "format", sub, cl::init(ReportFormat::Text),
      cl::desc("Form of the report"),
      cl::values(clEnumValN(ReportFormat::Text, "text", "A summary (default)"),
                 clEnumValN(ReportFormat::Json, "json", "One JSON object"),
                 clEnumValN(ReportFormat::Html, "html", "One page, with plots"),
                 clEnumValN(ReportFormat::Perfetto, "perfetto",
                            "A timeline of the ops"))};
  cl::opt<std::string> program{
      "program", sub, cl::value_desc("file"),
      cl::desc("The program, to write the reproducer of a NaN from")};
};

struct DiffFlags {
  DiffOptions getOptions() {
    return {first,
            second,
            format,
            ToleranceFlags::get(bounds.relative),
            ToleranceFlags::get(bounds.absolute),
            tolerances};
  }

  cl::SubCommand command{"diff", "Find the op at which two runs differ"};
  cl::sub sub{command};
  cl::opt<std::string> first{cl::Positional, cl::Required, sub,
                             cl::desc("<reference run>")};
  cl::opt<std::string> second{cl::Positional, cl::Required, sub,
                              cl::desc("<other run>")};
  cl::opt<ReportFormat> format{
      "format", sub, cl::init(ReportFormat::Text),
      cl::desc("Form of the report"),
      cl::values(
          clEnumValN(ReportFormat::Text, "text", "A summary (default)"),
          clEnumValN(ReportFormat::Json, "json", "One JSON object"),
          clEnumValN(ReportFormat::Html, "html", "One page, with a plot"))};
  ToleranceFlags bounds{sub};
  cl::list<std::string> tolerances{
      "tolerance", sub, cl::value_desc("pattern=rtol[,atol]"),
      cl::desc("Tolerance of some probes, ops or values")};
};

struct BisectFlags {
  BisectOptions getOptions(ProgramOptions common, const std::string &self) {
    common.folder = folder;
    return {std::move(common),
            pipeline,
            stages,
            format,
            ToleranceFlags::get(bounds.relative),
            ToleranceFlags::get(bounds.absolute),
            timeout,
            self,
            opt,
            passPlugins,
            dialectPlugins,
            runner,
            numInputs,
            reduceSeconds};
  }

  cl::SubCommand command{"bisect",
                         "Find the pass that changes a program's results"};
  cl::sub sub{command};
  ProgramFlags program{sub, launch::Flag::Inputs};
  cl::opt<std::string> pipeline{"pipeline", sub,
                                cl::desc("The passes, as mlir-opt takes them")};
  cl::opt<std::string> stages{
      "stages", sub, cl::value_desc("log|folder"),
      cl::desc("In their place, the dumps of --mlir-print-ir-after-all")};
  cl::opt<std::string> runner{
      "run", sub, cl::value_desc("command"),
      cl::desc("Runs a stage, in place of Sonde's own runner")};
  cl::opt<unsigned> numInputs{
      "input-count", sub, cl::init(12), cl::value_desc("count"),
      cl::desc("How many inputs --random-inputs makes (default: 12)")};
  cl::opt<unsigned> reduceSeconds{
      "reduce-time", sub, cl::init(45), cl::value_desc("seconds"),
      cl::desc("For cutting the reproducer down (default: 45)")};
  cl::opt<std::string> folder{
      "o", sub, cl::init("sonde-bisect"), cl::value_desc("folder"),
      cl::desc("For the reproducer (default: sonde-bisect)")};
  cl::opt<ReportFormat> format{
      "format", sub, cl::init(ReportFormat::Text),
      cl::desc("Form of the report"),
      cl::values(clEnumValN(ReportFormat::Text, "text", "A summary (default)"),
                 clEnumValN(ReportFormat::Json, "json", "One JSON object"))};
  ToleranceFlags bounds{sub};
  cl::opt<unsigned> timeout{
      "timeout", sub, cl::init(60), cl::value_desc("seconds"),
      cl::desc("For each pass and each run (default: 60; 0 is none)")};
  cl::opt<std::string> opt{
      "opt", sub, cl::value_desc("program"),
      cl::desc("The tool that runs the passes (default: sonde opt)")};
  cl::list<std::string> passPlugins{
      "load-pass-plugin", sub, cl::value_desc("library"),
      cl::desc("A plugin with passes, for that tool")};
  cl::list<std::string> dialectPlugins{
      "load-dialect-plugin", sub, cl::value_desc("library"),
      cl::desc("A plugin with dialects, for that tool")};
};
} // namespace

/// The Python package's `sonde` has an MLIR of its own, which no plugin can
/// reach.
static record::Status checkCanLoadPlugins(bool hasPlugins) {
  if (!hasPlugins || !SONDE_IS_STANDALONE)
    return record::Status::success();
  return record::Error{
      "this sonde cannot load plugins; use a sonde-opt that is "
      "built with CMake, and name it to bisect with --opt"};
}

static ExitStatus runCommand(int argc, char **argv) {
  CheckFlags check;
  RunFlags run;
  CompileFlags compile;
  CollectFlags collect;
  ReportFlags report;
  DiffFlags diff;
  BisectFlags bisect;
  // These are here for the list of commands.
  cl::SubCommand watch("watch",
                       "Run a Python script, and name the op behind a NaN");
  cl::SubCommand opt("opt", "Run passes, as sonde-opt does");
  cl::SubCommand translate(
      "translate", "Read or print Thunder's text, as sonde-translate does");
  // The shared LLVM library registers hundreds of flags of its own.
  cl::HideUnrelatedOptions(llvm::ArrayRef<const cl::OptionCategory *>());
  cl::SetVersionPrinter(
      [](llvm::raw_ostream &os) { os << "sonde " SONDE_VERSION "\n"; });
  llvm::raw_ostream &out = llvm::outs(), &err = llvm::errs();
  if (!cl::ParseCommandLineOptions(argc, argv,
                                   "Shows what a tensor program does\n", &err))
    return ExitStatus::Failure;

  ProgramOptions common;
  for (ProgramFlags *flags : {&run.program, &compile.program, &bisect.program})
    if (record::Status status = flags->read(common); failed(status))
      return fail(status.getError(), err);
  bool hasPlugins =
      !bisect.passPlugins.empty() || !bisect.dialectPlugins.empty();
  if (record::Status status =
          checkCanLoadPlugins(hasPlugins && bisect.opt.empty());
      failed(status))
    return fail(status.getError(), err);

  if (check.command)
    return runCheck(check.getOptions(), out, err);
  if (run.command)
    return runProgram(run.getOptions(common), out, err);
  if (compile.command)
    return runCompile(compile.getOptions(common), err);
  if (collect.command)
    return runCollect({collect.manifest, collect.table, collect.folder}, out,
                      err);
  if (report.command)
    return runReport({report.folder, report.format, report.program}, out, err);
  if (diff.command)
    return runDiff(diff.getOptions(), out, err);
  if (bisect.command) {
    std::string self = llvm::sys::fs::getMainExecutable(argv[0], &bisect);
    return runBisect(bisect.getOptions(common, self), out, err);
  }
  err << "sonde: expected a command; see 'sonde --help'\n";
  return ExitStatus::Failure;
}

int main(int argc, char **argv) {
  // These have flags of their own, which would clash with the others'.
  llvm::StringRef command = argc > 1 ? argv[1] : "";
  if (command == "watch")
    return static_cast<int>(fail({"this command comes with the Python package; "
                                  "run 'python -m sonde watch'"},
                                 llvm::errs()));
  if (command == "opt" || command == "translate") {
    bool hasPlugins =
        std::any_of(argv + 2, argv + argc, [](llvm::StringRef word) {
          return word.starts_with("-") && word.ltrim('-').starts_with("load-");
        });
    if (record::Status status = checkCanLoadPlugins(hasPlugins); failed(status))
      return static_cast<int>(fail(status.getError(), llvm::errs()));
    argv[1] = argv[0];
    return command == "opt" ? runOptTool(argc - 1, argv + 1)
                            : runTranslateTool(argc - 1, argv + 1);
  }

  llvm::InitLLVM init(argc, argv);
  reportExhaustion();
  ExitStatus status = runCommand(argc, argv);
  llvm::outs().flush();
  if (std::error_code error = llvm::outs().error()) {
    llvm::errs() << "sonde: cannot write the report: " << error.message()
                 << '\n';
    llvm::outs().clear_error();
    status = ExitStatus::Failure;
  }
  return static_cast<int>(status);
}
