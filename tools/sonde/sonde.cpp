//===- sonde.cpp - Sonde's command line -----------------------------------===//

#include "Analysis/HostSyncFlags.h"
#include "Commands/Check.h"
#include "Commands/Report.h"
#include "Commands/Run.h"
#include "sonde/Version.h"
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

struct RunFlags {
  RunOptions getOptions() {
    RunOptions options{programs,  entry,         folder, inputs,
                       libraries, fillsRandomly, seed,   repeats,
                       threads,   probes,        {}};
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
  cl::list<std::string> programs{
      cl::Positional, cl::OneOrMore, sub,
      cl::desc("<MLIR, or a Thunder forward with or without its backward>")};
  cl::opt<std::string> entry{"entry", sub, cl::value_desc("name"),
                             cl::desc("The function to run")};
  cl::opt<std::string> folder{"o", sub, cl::Required, cl::value_desc("folder"),
                              cl::desc("The run folder")};
  cl::list<std::string> inputs{"input", sub, cl::value_desc("[name=]source"),
                               cl::desc("A .npy, .npz or safetensors file, a "
                                        "folder, a number or random[:scale]")};
  cl::opt<bool> fillsRandomly{
      "random-inputs", sub,
      cl::desc("Give random values to arguments with no input")};
  cl::opt<int64_t> seed{
      "seed", sub, cl::init(0),
      cl::desc("The seed of random inputs and ops (default: 0)")};
  cl::opt<unsigned> repeats{
      "repeat", sub, cl::init(1),
      cl::desc("How often to run, for timing (default: 1)")};
  cl::opt<unsigned> threads{"threads", sub, cl::init(0),
                            cl::desc("How many threads (default: one a core)")};
  cl::list<std::string> libraries{"shared-libs", sub, cl::CommaSeparated,
                                  cl::value_desc("library,..."),
                                  cl::desc("Libraries with callbacks, or with "
                                           "functions that the program calls")};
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
} // namespace

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  CheckFlags check;
  RunFlags run;
  ReportFlags report;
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
  else if (report.command)
    status = runReport({report.folder, report.format, report.program},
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
