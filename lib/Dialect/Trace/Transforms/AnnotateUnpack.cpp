//===- AnnotateUnpack.cpp - Attaches element types to unpacks -------------===//

#include "Analysis/Sequences/ElementTypes.h"
#include "Dialect/Trace/Transforms/PassState.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"

namespace sonde::trace {
#define GEN_PASS_DEF_ANNOTATEUNPACKPASS
#include "sonde/Dialect/Trace/Transforms/Passes.h.inc"
} // namespace sonde::trace

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;
using namespace sonde::flow;
using namespace sonde::rules;
using namespace sonde::sequences;

namespace {
struct AnnotateUnpackPass
    : trace::impl::AnnotateUnpackPassBase<AnnotateUnpackPass> {
  using Base::Base;
  void runOnOperation() override;

  PassState<RuleSet> loadedRules;
};
} // namespace

void AnnotateUnpackPass::runOnOperation() {
  SmallVector<UnpackSequenceOp> unpacks;
  getOperation()->walk([&](UnpackSequenceOp op) { unpacks.push_back(op); });
  // The pass sets one attribute, which no analysis reads.
  markAllAnalysesPreserved();
  if (unpacks.empty())
    return;

  RuleSet *ruleSet =
      loadedRules.get([&] { return RuleSet::load(&getContext(), ruleFiles); });
  if (!ruleSet)
    return signalPassFailure();
  RuleMatcher rules(*ruleSet);
  ValueFlow flow(getOperation(), rules);
  DataFlowSolver solver;
  const SequenceAnalysis *sequences = solver.load<SequenceAnalysis>(flow);
  if (failed(solver.initializeAndRun(getOperation())))
    return signalPassFailure();

  Builder builder(&getContext());
  for (UnpackSequenceOp unpack : unpacks) {
    FailureOr<SmallVector<std::string>> types =
        inferElementTypes(unpack, *sequences);
    if (failed(types))
      signalPassFailure();
    else
      unpack.setElementTypesAttr(
          builder.getStrArrayAttr(llvm::to_vector_of<StringRef>(*types)));
  }
}
