//===- Run.cpp - The run command ------------------------------------------===//

#include "Commands/Run.h"
#include "Analysis/Plan/Probes.h"
#include "Commands/DefaultProbes.h"
#include "Commands/LoadProgram.h"
#include "Dialect/Trace/Transforms/WholeLoops.h"
#include "Record/FolderClaim.h"
#include "Reference/Execution/Jit.h"
#include "Reference/Execution/Progress.h"
#include "Reference/Execution/Reproducer.h"
#include "Reference/Launch/Heap.h"
#include "Runtime/ClaimedRun.h"
#include "Support/Glob.h"
#include "Support/Walks.h"
#include "Verdict/Report/RunReport.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

#include <fcntl.h>
#include <unistd.h>

using namespace mlir;
using namespace sonde;
using namespace sonde::plan;
using namespace sonde::report;
using namespace sonde::execution;
using namespace sonde::commands;
using Clock = std::chrono::steady_clock;

namespace {
class Runner {
public:
  Runner(const RunOptions &options, raw_ostream &err)
      : options(options), workspace(err, MLIRContext::Threading::DISABLED) {}

  LogicalResult compile();
  LogicalResult run();
  /// Runs again with probes inside the nests, if a NaN has met one.
  LogicalResult lookInsideNests();
  void printSummary(raw_ostream &out) const;
  ExitStatus printFinding(raw_ostream &out);

private:
  LogicalResult compile(OwningOpRef<ModuleOp> module, Progress &progress,
                        Clock::time_point start);
  LogicalResult configureRuntime();
  LogicalResult addProbes(ModuleOp module);
  LogicalResult checkSelection(ModuleOp module);
  LogicalResult check(const record::Status &status) {
    return failed(status) ? check(status.getMessage().c_str()) : success();
  }
  LogicalResult check(const char *error) {
    return error ? emitError(UnknownLoc::get(&workspace.context), error)
                 : success();
  }

  const RunOptions &options;
  Workspace workspace;
  /// With the nan probe, the program as it is before it is lowered.
  OwningOpRef<ModuleOp> original;
  /// With the nan probe, the program with no probes, if some of its nests got
  /// none.
  OwningOpRef<ModuleOp> withNests;
  bool hasRun = false;
  launch::Inputs inputs;
  std::optional<record::FolderClaim> claim;
  std::unique_ptr<Jit> jit;
  double compileSeconds = 0;
  record::Results results;
};
} // namespace

static double getSecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

LogicalResult Runner::configureRuntime() {
  sondeSetNumThreads(options.numThreads);
  if (!options.probes.empty() &&
      failed(check(
          sondeSetOption("probes", llvm::join(options.probes, ",").c_str()))))
    return failure();
  for (const auto &[name, value] : options.runtimeOptions)
    if (failed(check(sondeSetOption(name.c_str(), value.c_str()))))
      return failure();
  return check(record::checkIsWritable(options.folder));
}

LogicalResult Runner::addProbes(ModuleOp module) {
  std::vector<std::string> builtins = options.probes;
  if (const char *list = std::getenv("SONDE_PROBES"); list && builtins.empty())
    for (StringRef name : llvm::split(list, ','))
      if (!name.trim().empty())
        builtins.push_back(name.trim().str());
  // Patterns and callbacks may be meant for the ops inside.
  bool skipsNests = !hasRun && options.libraries.empty() &&
                    options.runtimeOptions.empty() &&
                    !std::getenv("SONDE_SELECT");
  auto isNest = [](Operation *op) {
    return trace::isWholeLoop(op, trace::WholeLoops::Scalar);
  };
  if (skipsNests && llvm::is_contained(builtins, "nan") &&
      listProbes(module).empty() && containsOp(module, isNest))
    withNests = module.clone();
  if (!builtins.empty() &&
      failed(addDefaultProbes(module, builtins, skipsNests)))
    return failure();
  if (llvm::is_contained(builtins, "nan"))
    original = module.clone();
  heap::prepareFor(llvm::join(builtins, ","));
  return checkSelection(module);
}

LogicalResult Runner::checkSelection(ModuleOp module) {
  for (const auto &[name, value] : options.runtimeOptions) {
    if (name != "select")
      continue;
    std::vector<NamedProbe> probes = listProbes(module);
    for (const std::string &part : Glob::splitList(value)) {
      StringRef pattern = StringRef(part).trim();
      std::optional<Glob> glob = Glob::parse(pattern);
      if (!glob || llvm::none_of(probes, [&](const NamedProbe &probe) {
            return glob->matches(probe.name);
          }))
        return emitError(UnknownLoc::get(&workspace.context))
               << "--select '" << pattern << "' matches the name of no probe";
    }
  }
  return success();
}

LogicalResult Runner::compile() {
  if (failed(configureRuntime()))
    return failure();
  Progress progress(&workspace.context);

  Clock::time_point start = Clock::now();
  progress.setStage("reading");
  return compile(loadPrograms(options.programs, workspace), progress, start);
}

LogicalResult Runner::compile(OwningOpRef<ModuleOp> module, Progress &progress,
                              Clock::time_point start) {
  if (!module || failed(addProbes(*module)))
    return failure();
  func::FuncOp entry = selectEntry(*module, options.entry);
  if (!entry)
    return failure();

  progress.setStage("lowering traces");
  typeInputs(entry, options.inputs);
  FailureOr<launch::Signature> ports =
      lowerEntry(entry, options.inputs.seed, workspace.sources);
  if (failed(ports))
    return failure();
  compileSeconds = getSecondsSince(start);

  progress.setStage("reading inputs");
  FailureOr<launch::Inputs> loaded = loadInputs(entry, *ports, options.inputs);
  if (failed(loaded))
    return failure();
  inputs = std::move(*loaded);

  start = Clock::now();
  jit = Jit::create(entry, *ports, inputs.arrays, options.libraries, progress);
  compileSeconds += getSecondsSince(start);
  return success(jit != nullptr);
}

LogicalResult Runner::run() {
  if (failed(check(
          claim.emplace().take(options.folder, options.listFiles(inputs)))) ||
      failed(check(sonde_start_claimed_run_v1(options.folder.c_str(),
                                              claim->getLaunch()))))
    return failure();
  results = jit->getProgram().run(inputs.arrays, options.numRepeats);
  results.compileSeconds = compileSeconds;
  hasRun = true;
  if (failed(check(sondeFinishRun())))
    return failure();
  return check(
      jit->getProgram().store(results, options.folder, claim->getLaunch()));
}

LogicalResult Runner::lookInsideNests() {
  if (!withNests)
    return success();
  RunReport report;
  if (failed(check(report.read(record::Rank::get().getPart(options.folder)))))
    return failure();
  if (!report.hasNan() && !report.parts.front().run.remarks.infinity)
    return success();
  Progress progress(&workspace.context);
  if (failed(compile(std::move(withNests), progress, Clock::now())))
    return failure();

  // The program has printed its output once already.
  std::fflush(stdout);
  int output = dup(STDOUT_FILENO), nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  LogicalResult result = run();
  std::fflush(stdout);
  dup2(output, STDOUT_FILENO);
  close(output);
  close(nowhere);
  if (failed(result) || !report.hasNan())
    return result;
  RunReport again;
  if (failed(check(again.read(report.folder))))
    return failure();
  return check(
      again.hasNan()
          ? nullptr
          : "a NaN left the program, but not when it ran again with "
            "probes inside its loops; add --select '*' to run it once");
}

void Runner::printSummary(raw_ostream &out) const {
  out << launch::listArrays(results);
  out << llvm::format("compiled in %.2f s, ran in %.3f ms, wrote ",
                      results.compileSeconds, results.runSeconds * 1e3)
      << printable(options.folder) << '\n';
}

ExitStatus Runner::printFinding(raw_ostream &out) {
  RunReport report;
  if (failed(check(report.read(record::Rank::get().getPart(options.folder)))) ||
      (original &&
       failed(writeReproducer(*original, report.parts.front().run))))
    return ExitStatus::Failure;
  report::printFinding(report, out);
  return report.hasNan() ? ExitStatus::Finding : ExitStatus::Clean;
}

ExitStatus commands::runProgram(const RunOptions &options, raw_ostream &out,
                                raw_ostream &err) {
  if (options.folder.empty())
    return fail({"-o needs a folder"}, err);
  Runner runner(options, err);
  if (failed(runner.compile()) || failed(runner.run()) ||
      failed(runner.lookInsideNests()))
    return ExitStatus::Failure;
  // The program may have printed through the C library.
  std::fflush(stdout);
  ExitStatus status = runner.printFinding(out);
  runner.printSummary(out);
  return status;
}
