//===- DefaultProbes.cpp - Probes a program that has no probes ------------===//

#include "Commands/DefaultProbes.h"
#include "Analysis/Plan/Probes.h"
#include "Support/Walks.h"
#include "mlir/Pass/PassManager.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"

using namespace mlir;
using namespace sonde::plan;

LogicalResult sonde::commands::addDefaultProbes(ModuleOp module,
                                                ArrayRef<std::string> builtins,
                                                bool skipsNests) {
  if (!listProbes(module).empty())
    return success();
  // Blame looks at an operand before its op only if the op may overwrite it.
  auto takesBuffer = [](Operation *op) {
    return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<BaseMemRefType>);
  };
  trace::InsertDebugPassOptions insertion;
  insertion.pre = builtins.size() != 1 || builtins[0] != "nan" ||
                  containsOp(module, takesBuffer);
  // So that a diff can name the op inside one.
  insertion.fusions = llvm::is_contained(builtins, "dump");
  if (skipsNests)
    insertion.outermost = trace::WholeLoops::Scalar;
  PassManager passes(module.getContext());
  passes.addPass(trace::createInsertDebugPass(insertion));
  return passes.run(module);
}
