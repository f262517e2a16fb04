//===- Run.cpp - The run command ------------------------------------------===//

#include "Commands/Run.h"
#include "Commands/LoadProgram.h"
#include "Execution/Executable.h"
#include "Execution/Inputs.h"
#include "Execution/Progress.h"
#include "Record/RunFolder.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "sonde/Conversion/Passes.h"
#include "sonde/Runtime/Runtime.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace sonde;
using Clock = std::chrono::steady_clock;

namespace {
class Runner {
public:
  Runner(const RunOptions &options, raw_ostream &err)
      : options(options), printer(sources, &context, err) {
    prepareContext(context);
  }

  LogicalResult compile();
  LogicalResult run();
  void printSummary(raw_ostream &out) const;

private:
  LogicalResult check(const record::Status &status) {
    return status ? check(status->message.c_str()) : success();
  }
  LogicalResult check(const char *error) {
    return error ? emitError(UnknownLoc::get(&context), error) : success();
  }

  const RunOptions &options;
  MLIRContext context{MLIRContext::Threading::DISABLED};
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler printer;
  std::vector<record::Array> inputs;
  FailureOr<Executable> executable;
  record::Results results;
};
} // namespace

static double getSecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

LogicalResult Runner::compile() {
  if (failed(check(record::checkIsWritable(options.folder))))
    return failure();
  Progress progress;
  ScopedDiagnosticHandler interrupter(&context, [&](Diagnostic &) {
    progress.hide();
    return failure();
  });
  Clock::time_point start = Clock::now();
  progress.setStage("reading");
  OwningOpRef<ModuleOp> module =
      loadPrograms(options.programs, sources, &context);
  func::FuncOp entry = module ? selectEntry(*module, options.entry) : nullptr;
  if (!entry)
    return failure();

  progress.setStage("lowering traces");
  PassManager passes(&context);
  passes.addPass(createSymbolDCEPass());
  passes.addPass(createConvertTraceToLinalgPass({options.seed}));
  if (failed(passes.run(*module)))
    return failure();
  FailureOr<EntryPorts> ports = EntryPorts::get(entry, sources);
  if (failed(ports))
    return failure();
  results.compileSeconds = getSecondsSince(start);

  progress.setStage("reading inputs");
  FailureOr<std::vector<record::Array>> loaded = loadInputs(
      ports->arguments, {options.inputs, options.fillsRandomly, options.seed},
      &context);
  if (failed(loaded))
    return failure();
  inputs = std::move(*loaded);

  start = Clock::now();
  executable =
      Executable::compile(entry, *ports, inputs, options.libraries, progress);
  results.compileSeconds += getSecondsSince(start);
  return executable;
}

LogicalResult Runner::run() {
  sondeSetNumThreads(options.threads);
  if (failed(check(sondeStartRun(options.folder.c_str()))))
    return failure();
  std::vector<double> seconds;
  for (unsigned repeat = 0; repeat < options.repeats; ++repeat) {
    results.arrays.clear();
    Executable::Outcome outcome = executable->run(inputs);
    seconds.push_back(outcome.seconds);
    results.arrays = std::move(outcome.arrays);
    results.peakBytes = outcome.peakBytes;
  }
  llvm::sort(seconds);
  results.runSeconds =
      (seconds[seconds.size() / 2] + seconds[(seconds.size() - 1) / 2]) / 2;
  if (failed(check(sondeFinishRun())))
    return failure();
  return check(record::addResults(options.folder, results));
}

void Runner::printSummary(raw_ostream &out) const {
  // The program may have printed through the C library.
  std::fflush(stdout);
  constexpr size_t kMaxListed = 10;
  for (const auto &[name, array] :
       ArrayRef(results.arrays).take_front(kMaxListed))
    out << name << ": " << array.describe() << '\n';
  if (results.arrays.size() > kMaxListed)
    out << "and " << results.arrays.size() - kMaxListed << " more\n";
  out << llvm::format("compiled in %.2f s, ran in %.3f ms, wrote ",
                      results.compileSeconds, results.runSeconds * 1e3)
      << options.folder << '\n';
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
  runner.printSummary(out);
  return ExitStatus::Clean;
}
