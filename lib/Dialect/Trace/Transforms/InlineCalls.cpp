//===- InlineCalls.cpp - Gives each call its own copy of the callee -------===//

#include "Support/SymbolUsers.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"

namespace sonde::trace {
#define GEN_PASS_DEF_INLINECALLSPASS
#include "sonde/Dialect/Trace/Transforms/Passes.h.inc"
} // namespace sonde::trace

using namespace mlir;
using namespace sonde;

static void inlineCall(func::CallOp call, Block &body) {
  OpBuilder builder(call);
  IRMapping mapping;
  mapping.map(body.getArguments(), call.getOperands());
  for (Operation &op : body.without_terminator())
    builder.clone(op, mapping)->walk([&](Operation *copy) {
      copy->setLoc(CallSiteLoc::get(copy->getLoc(), call.getLoc()));
    });
  for (auto [result, returned] :
       llvm::zip_equal(call.getResults(), body.back().getOperands()))
    result.replaceAllUsesWith(mapping.lookup(returned));
  call.erase();
}

namespace {
struct InlineCallsPass : trace::impl::InlineCallsPassBase<InlineCallsPass> {
  void runOnOperation() override;
  void flatten(func::FuncOp function, SymbolTable &symbols);

  /// False while the calls in a function are being inlined.
  DenseMap<Operation *, bool> isFlat;
  SetVector<Operation *> inlined;
};
} // namespace

void InlineCallsPass::flatten(func::FuncOp function, SymbolTable &symbols) {
  if (!isFlat.try_emplace(function, false).second)
    return;
  SmallVector<func::CallOp> calls;
  function.walk([&](func::CallOp call) { calls.push_back(call); });
  for (func::CallOp call : calls) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    if (!callee || !callee.getBody().hasOneBlock() ||
        !isa<func::ReturnOp>(callee.front().back()))
      continue;
    flatten(callee, symbols);
    if (!isFlat[callee])
      continue;
    inlineCall(call, callee.front());
    inlined.insert(callee);
  }
  isFlat[function] = true;
}

void InlineCallsPass::runOnOperation() {
  isFlat.clear();
  inlined.clear();
  SymbolTable symbols(getOperation());
  for (auto function : getOperation().getOps<func::FuncOp>())
    flatten(function, symbols);
  SymbolUsers users(getOperation());
  for (Operation *function : inlined)
    if (cast<func::FuncOp>(function).isPrivate() && users.get(function).empty())
      function->erase();
}
