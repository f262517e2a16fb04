//===- Run.cpp - The run command ------------------------------------------===//

#include "Commands/Run.h"
#include "Analysis/Probes.h"
#include "Commands/DefaultProbes.h"
#include "Commands/LoadProgram.h"
#include "Execution/Jit.h"
#include "Execution/Progress.h"
#include "Execution/Reproducer.h"
#include "Launch/Heap.h"
#include "Record/FolderClaim.h"
#include "Report/RunReport.h"
#include "Runtime/ClaimedRun.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

#include <fnmatch.h>

using namespace mlir;
using namespace sonde;
using Clock = std::chrono::steady_clock;

namespace {
class Runner {
public:
  Runner(const RunOptions &options, raw_ostream &err)
      : options(options), workspace(err, MLIRContext::Threading::DISABLED) {}

  LogicalResult compile();
  LogicalResult run();
  void printSummary(raw_ostream &out) const;
  ExitStatus printFinding(raw_ostream &out);

private:
  LogicalResult configureRuntime();
  LogicalResult addProbes(ModuleOp module);
  LogicalResult checkSelection(ModuleOp module);
  LogicalResult check(const record::Status &status) {
    return status ? check(status->message.c_str()) : success();
  }
  LogicalResult check(const char *error) {
    return error ? emitError(UnknownLoc::get(&workspace.context), error)
                 : success();
  }

  const RunOptions &options;
  Workspace workspace;
  /// With the nan probe, the program as it is before it is lowered.
  OwningOpRef<ModuleOp> original;
  launch::Inputs inputs;
  record::FolderClaim claim;
  std::unique_ptr<Jit> jit;
  double compileSeconds = 0;
  record::Results results;
};
} // namespace

static double getSecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

LogicalResult Runner::configureRuntime() {
  sondeSetNumThreads(options.threads);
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
  if (!builtins.empty() && failed(addDefaultProbes(module, builtins)))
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
    for (StringRef part : llvm::split(value, ',')) {
      std::string pattern = part.ltrim().str();
      if (llvm::none_of(probes, [&](const NamedProbe &probe) {
            return fnmatch(pattern.c_str(), probe.name.c_str(), 0) == 0;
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
  OwningOpRef<ModuleOp> module = loadPrograms(options.programs, workspace);
  if (!module || failed(addProbes(*module)))
    return failure();
  func::FuncOp entry = selectEntry(*module, options.entry);
  if (!entry)
    return failure();

  progress.setStage("lowering traces");
  typeInputs(entry, options.getInputOptions());
  FailureOr<launch::Signature> ports =
      lowerEntry(entry, options.seed, workspace.sources);
  if (failed(ports))
    return failure();
  compileSeconds = getSecondsSince(start);

  progress.setStage("reading inputs");
  FailureOr<launch::Inputs> loaded =
      loadInputs(entry, *ports, options.getInputOptions());
  if (failed(loaded))
    return failure();
  inputs = std::move(*loaded);

  start = Clock::now();
  jit = Jit::create(entry, *ports, inputs.arrays, options.libraries, progress);
  compileSeconds += getSecondsSince(start);
  return success(jit != nullptr);
}

LogicalResult Runner::run() {
  if (failed(check(claim.take(options.folder, options.listFiles(inputs)))) ||
      failed(check(sonde_start_claimed_run_v1(options.folder.c_str(),
                                              claim.getLaunch()))))
    return failure();
  results = jit->getProgram().run(inputs.arrays, options.repeats);
  results.compileSeconds = compileSeconds;
  if (failed(check(sondeFinishRun())))
    return failure();
  return check(
      jit->getProgram().store(results, options.folder, claim.getLaunch()));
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
  sonde::printFinding(report, out);
  return report.hasNan() ? ExitStatus::Finding : ExitStatus::Clean;
}

ExitStatus sonde::runProgram(const RunOptions &options, raw_ostream &out,
                             raw_ostream &err) {
  if (options.repeats == 0 || options.folder.empty()) {
    err << "error: "
        << (options.repeats ? "-o needs a folder"
                            : "--repeat has to be 1 or more")
        << '\n';
    return ExitStatus::Failure;
  }
  Runner runner(options, err);
  if (failed(runner.compile()) || failed(runner.run()))
    return ExitStatus::Failure;
  // The program may have printed through the C library.
  std::fflush(stdout);
  ExitStatus status = runner.printFinding(out);
  runner.printSummary(out);
  return status;
}
