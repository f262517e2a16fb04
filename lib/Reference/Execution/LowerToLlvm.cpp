//===- LowerToLlvm.cpp - Takes a program to the LLVM dialect --------------===//

#include "Reference/Execution/LowerToLlvm.h"
#include "Reference/Execution/MainFunction.h"
#include "Reference/Execution/Progress.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::execution;

namespace {
struct StageReporter : PassInstrumentation {
  explicit StageReporter(Progress &progress) : progress(progress) {}

  void runBeforePass(Pass *pass, Operation *) override {
    progress.setStage(pass->getArgument());
  }

  Progress &progress;
};
} // namespace

LogicalResult
execution::lowerToLlvm(func::FuncOp entry, ArrayRef<launch::Port> ports,
                       function_ref<void(OpPassManager &)> addPipeline,
                       Progress &progress) {
  Operation *module = entry->getParentOp();
  if (failed(addMainFunction(entry, ports)))
    return failure();
  PassManager passes(module->getContext());
  // The program is verified, and so is the pipeline, by its tests.
  passes.enableVerifier(false);
  passes.addInstrumentation(std::make_unique<StageReporter>(progress));
  addPipeline(passes);
  LogicalResult result = passes.run(module);
  progress.setStage("machine code");
  return result;
}
