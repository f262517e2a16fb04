//===- sonde.cpp - Sonde's command line -----------------------------------===//

#include "Analysis/HostSyncFlags.h"
#include "Commands/Bisect.h"
#include "Commands/Check.h"
#include "Commands/Collect.h"
#include "Commands/Compile.h"
#include "Commands/Diff.h"
#include "Commands/Report.h"
#include "Commands/Run.h"
#include "Support/Exhaustion.h"
#include "sonde/Version.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"

using namespace sonde;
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
            newBaseline};
  }

  cl::SubCommand command{"check", "Report where the host waits for the device"};
  cl::sub sub{command};
  cl::list<std::string> inputs{
      cl::Positional, cl::OneOrMore, sub,
      cl::desc("<MLIR text, MLIR bytecode or Thunder traces>")};
  cl::opt<SyncLevel> level{"level", sub, cl::init(SyncLevel::Warn),
                           cl::desc("What to do about a sync (default: 1)"),
                           getSyncLevelValues()};
  cl::opt<CheckFormat> format{
      "format", sub, cl::init(CheckFormat::Text),
      cl::desc("Form of the report"),
      cl::values(clEnumValN(CheckFormat::Text, "text", "Diagnostics (default)"),
                 clEnumValN(CheckFormat::Json, "json", "One JSON object"),
                 clEnumValN(CheckFormat::Sarif, "sarif", "SARIF 2.1.0"))};
  cl::opt<std::string> baseline{
      "baseline", sub, cl::value_desc("file"),
      cl::desc("Report only the syncs that it lacks")};
  cl::opt<std::string> newBaseline{
      "write-baseline", sub, cl::value_desc("file"),
      cl::desc("Accept the syncs found, into this file")};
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

struct ProgramFlags {
  explicit ProgramFlags(cl::sub sub) : sub(sub) {}

  cl::sub sub;
  cl::list<std::string> programs{
      cl::Positional, cl::OneOrMore, sub,
      cl::desc("<MLIR, or a Thunder forward with or without its backward>")};
  cl::opt<std::string> entry{"entry", sub, cl::value_desc("name"),
                             cl::desc("The function to run")};
  cl::opt<int64_t> seed{
      "seed", sub, cl::init(0),
      cl::desc("The seed of random inputs and ops (default: 0)")};
  cl::list<std::string> libraries{"shared-libs", sub, cl::CommaSeparated,
                                  cl::value_desc("library,..."),
                                  cl::desc("Libraries with callbacks, or with "
                                           "functions that the program calls")};
};

struct InputFlags : ProgramFlags {
  using ProgramFlags::ProgramFlags;

  ProgramOptions getOptions() {
    return {programs, entry, inputs, libraries, fillsRandomly, seed};
  }

  cl::list<std::string> inputs{"input", sub, cl::value_desc("[name=]source"),
                               cl::desc("A .npy, .npz or safetensors file, a "
                                        "folder, a number or random[:scale]")};
  cl::opt<bool> fillsRandomly{
      "random-inputs", sub,
      cl::desc("Give random values to arguments with no input")};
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
  RunOptions getOptions() {
    RunOptions options{
        program.getOptions(), folder, repeats, threads, probes, {}};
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
  InputFlags program{sub};
  cl::opt<std::string> folder{"o", sub, cl::Required, cl::value_desc("folder"),
                              cl::desc("The run folder")};
  cl::opt<unsigned> repeats{
      "repeat", sub, cl::init(1),
      cl::desc("How often to run, for timing (default: 1)")};
  cl::opt<unsigned> threads{"threads", sub, cl::init(0),
                            cl::desc("How many threads (default: one a core)")};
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
  CompileOptions getOptions() {
    return {program.programs, program.libraries,
            probes,           program.entry,
            program.seed,     {path, target, chip, ptx, toolkit}};
  }

  cl::SubCommand command{"compile", "Make an executable for a CPU or a GPU"};
  cl::sub sub{command};
  ProgramFlags program{sub};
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
  BisectOptions getOptions(const std::string &self) {
    return {program.getOptions(),
            pipeline,
            folder,
            format,
            ToleranceFlags::get(bounds.relative),
            ToleranceFlags::get(bounds.absolute),
            timeout,
            self,
            opt,
            passPlugins,
            dialectPlugins};
  }

  cl::SubCommand command{"bisect",
                         "Find the pass that changes a program's results"};
  cl::sub sub{command};
  InputFlags program{sub};
  cl::opt<std::string> pipeline{"pipeline", sub, cl::Required,
                                cl::desc("The passes, as mlir-opt takes them")};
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
      cl::desc("The tool that runs the passes (default: sonde-opt)")};
  cl::list<std::string> passPlugins{
      "load-pass-plugin", sub, cl::value_desc("library"),
      cl::desc("A plugin with passes, for that tool")};
  cl::list<std::string> dialectPlugins{
      "load-dialect-plugin", sub, cl::value_desc("library"),
      cl::desc("A plugin with dialects, for that tool")};
};
} // namespace

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  reportExhaustion();
  CheckFlags check;
  RunFlags run;
  CompileFlags compile;
  CollectFlags collect;
  ReportFlags report;
  DiffFlags diff;
  BisectFlags bisect;
  // The shared LLVM library registers hundreds of flags of its own.
  cl::HideUnrelatedOptions(llvm::ArrayRef<const cl::OptionCategory *>());
  cl::SetVersionPrinter(
      [](llvm::raw_ostream &os) { os << "sonde " SONDE_VERSION "\n"; });

  ExitStatus status = ExitStatus::Failure;
  if (!cl::ParseCommandLineOptions(
          argc, argv, "Shows what a tensor program does\n", &llvm::errs()))
    return static_cast<int>(status);
  if (check.command)
    status = runCheck(check.getOptions(), llvm::outs(), llvm::errs());
  else if (run.command)
    status = runProgram(run.getOptions(), llvm::outs(), llvm::errs());
  else if (compile.command)
    status = runCompile(compile.getOptions(), llvm::errs());
  else if (collect.command)
    status = runCollect({collect.manifest, collect.table, collect.folder},
                        llvm::outs(), llvm::errs());
  else if (report.command)
    status = runReport({report.folder, report.format, report.program},
                       llvm::outs(), llvm::errs());
  else if (diff.command)
    status = runDiff(diff.getOptions(), llvm::outs(), llvm::errs());
  else if (bisect.command)
    status = runBisect(
        bisect.getOptions(llvm::sys::fs::getMainExecutable(argv[0], &bisect)),
        llvm::outs(), llvm::errs());
  else
    llvm::errs() << "sonde: expected a command; see 'sonde --help'\n";

  llvm::outs().flush();
  if (std::error_code error = llvm::outs().error()) {
    llvm::errs() << "sonde: cannot write the report: " << error.message()
                 << '\n';
    llvm::outs().clear_error();
    status = ExitStatus::Failure;
  }
  return static_cast<int>(status);
}
