//===- Executable.cpp - A program compiled for its inputs -----------------===//

#include "Execution/Executable.h"
#include "Execution/Descriptors.h"
#include "Execution/Heap.h"
#include "Execution/MainFunction.h"
#include "Execution/Progress.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "sonde/Pipelines/Pipelines.h"

using namespace mlir;
using namespace sonde;
using record::Array;

namespace {
struct StageReporter : PassInstrumentation {
  explicit StageReporter(Progress &progress) : progress(progress) {}

  void runBeforePass(Pass *pass, Operation *) override {
    progress.setStage(pass->getArgument());
  }

  Progress &progress;
};
} // namespace

FailureOr<Executable> Executable::compile(func::FuncOp entry,
                                          const EntryPorts &ports,
                                          ArrayRef<Array> inputs,
                                          ArrayRef<std::string> libraries,
                                          Progress &progress) {
  auto module = entry->getParentOfType<ModuleOp>();
  if (failed(addMainFunction(entry, ports.arguments, inputs)))
    return failure();
  PassManager passes(module.getContext());
  // The program is verified, and so is the pipeline, by its tests.
  passes.enableVerifier(false);
  passes.addInstrumentation(std::make_unique<StageReporter>(progress));
  buildCpuPipeline(passes, CpuPipelineOptions());
  if (failed(passes.run(module)))
    return failure();

  progress.setStage("machine code");
  Executable executable;
  executable.ports = ports;
  executable.jit =
      Jit::create(module, ("_mlir_ciface_" + kMainFunction).str(), libraries);
  if (!executable.jit)
    return failure();
  return executable;
}

record::Results Executable::run(ArrayRef<Array> inputs) const {
  std::vector<Descriptors> descriptors;
  if (!ports.results.empty())
    descriptors.push_back(reserveResults(ports.results));
  std::vector<std::optional<Array>> buffers(inputs.size());
  for (auto [port, input, buffer] :
       llvm::zip_equal(ports.arguments, inputs, buffers))
    descriptors.push_back(describe(
        isa<BaseMemRefType>(port.type) ? buffer.emplace(input) : input));
  auto pointers = llvm::map_to_vector(
      descriptors, [](Descriptors &words) { return words.data(); });
  auto arguments = llvm::map_to_vector(pointers, [](intptr_t *&pointer) {
    return static_cast<void *>(&pointer);
  });

  record::Results outcome;
  auto start = std::chrono::steady_clock::now();
  jit->call(arguments);
  outcome.runSeconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
          .count();

  ArrayRef<intptr_t> words;
  if (!ports.results.empty())
    words = descriptors[0];
  auto add = [&](const std::string &name, Array array, const Port &port) {
    if (canonicalize(array, port))
      outcome.withNan.insert(name);
    outcome.arrays.emplace_back(name, std::move(array));
  };
  for (const Port &result : ports.results)
    add(result.name, takeResult(words, result), result);
  for (auto [port, input, buffer] :
       llvm::zip_equal(ports.arguments, inputs, buffers))
    if (buffer && buffer->data != input.data)
      add("after_" + port.name, std::move(*buffer), port);
  outcome.peakBytes = heap::reset();
  return outcome;
}
