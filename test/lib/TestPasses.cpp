//===- TestPasses.cpp - A plugin of passes that are wrong on purpose ------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

#include <csignal>
#include <unistd.h>

using namespace mlir;

namespace {
struct TestFaultPass : PassWrapper<TestFaultPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TestFaultPass)

  TestFaultPass() = default;
  TestFaultPass(const TestFaultPass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "test-fault"; }

  void runOnOperation() override {
    if (kind == "crash")
      raise(SIGKILL);
    if (kind == "hang")
      pause();
    static unsigned numRuns = 0;
    bool isStale = kind == "stale" && numRuns++ > 0;
    // Like a fusion, the shy fault needs a value that nothing else reads.
    getOperation()->walk([&](arith::SubFOp op) {
      if (kind == "swap" || isStale || (kind == "shy" && op->hasOneUse()))
        op->setOperands({op.getRhs(), op.getLhs()});
    });
  }

  Option<std::string> kind{*this, "kind", llvm::cl::init("swap"),
                           llvm::cl::desc("swap, shy, stale, crash or hang")};
};
} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "TestPasses", "1",
          [] { PassRegistration<TestFaultPass>(); }};
}
