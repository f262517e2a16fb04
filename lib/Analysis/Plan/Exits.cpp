//===- Exits.cpp - Where values leave a program ---------------------------===//

#include "Analysis/Plan/Exits.h"
#include "Analysis/Plan/ProbedOps.h"
#include "Support/Signature.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::flow;
using namespace sonde::plan;
using trace::DebugOp;

/// A type that is not known to hold only integers may hold floats.
static bool mayHoldNan(Value value) {
  Type element = getElementTypeOrSelf(getElementTypeOrSelf(value));
  return isa<FloatType, ComplexType, TupleType>(element) ||
         isa<trace::AnyType, trace::CollectionType>(element) ||
         (isa<OpaqueType>(element) &&
          !cast<OpaqueType>(element).getTypeData().contains("token"));
}

static bool isBuffer(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

namespace {
class ExitFinder {
public:
  ExitFinder(const ModulePlan &found, const ValueFlow &flow);

  /// Returns false if an exit lies in a function that has no probes.
  bool insertAll();

  std::vector<ExitProbe> exits;

private:
  void findSharedBuffers();
  void add(Operation *op, bool isAfter, Value value,
           StringRef updatedInput = "");
  void visitReturn(Operation *op, Operation *function);
  void visit(Operation *op);

  ModuleOp module;
  const ValueFlow &flow;
  const CallIndex &calls;
  /// The functions that have probes, or call one that has.
  SetVector<Operation *> watched;
  /// The buffers that may be an argument of the program, or a global.
  SetVector<Value> shared;
};
} // namespace

ExitFinder::ExitFinder(const ModulePlan &found, const ValueFlow &flow)
    : module(found.module), flow(flow), calls(flow.getCallIndex()) {
  for (const NamedProbe &probe : found.probes)
    if (Operation *function = getEnclosingFunction(probe.op))
      watched.insert(function);
  for (size_t next = 0; next < watched.size(); ++next)
    for (Operation *call : calls.getCallers(watched[next]))
      if (Operation *caller = getEnclosingFunction(call))
        watched.insert(caller);
  findSharedBuffers();
}

void ExitFinder::findSharedBuffers() {
  module.walk([&](memref::GetGlobalOp op) { shared.insert(op); });
  for (Operation *function : calls.getFunctions())
    if (calls.hasUnknownCallers(function) && !function->getRegion(0).empty())
      shared.insert_range(llvm::make_filter_range(
          function->getRegion(0).getArguments(), isBuffer));
  for (size_t next = 0; next < shared.size(); ++next) {
    for (OpOperand &use : shared[next].getUses()) {
      for (const ValueFlow::Edge &edge : flow.getEdges(use))
        shared.insert(edge.target);
      if (Operation *user = use.getOwner();
          isa<ViewLikeOpInterface>(user) ||
          user->hasTrait<OpTrait::Elementwise>())
        shared.insert_range(
            llvm::make_filter_range(user->getResults(), isBuffer));
    }
  }
}

void ExitFinder::add(Operation *op, bool isAfter, Value value,
                     StringRef updatedInput) {
  if (!mayHoldNan(value))
    return;
  OpBuilder builder(op);
  if (isAfter) {
    // The op's own probes have to see what it wrote first.
    Operation *next = op->getNextNode();
    while (isa_and_nonnull<DebugOp>(next))
      next = next->getNextNode();
    builder.setInsertionPoint(op->getBlock(), next ? next->getIterator()
                                                   : op->getBlock()->end());
  }
  auto probe =
      DebugOp::create(builder, op->getLoc(), trace::Phase::Pre,
                      trace::ProbeName(op->getContext(), "exit"),
                      builder.getStringAttr("exit"), ValueRange(), value);
  bool isMemory = !updatedInput.empty() || isBuffer(value);
  exits.push_back(
      {probe, isMemory ? Exit::Memory : Exit::Value, updatedInput.str()});
}

void ExitFinder::visitReturn(Operation *op, Operation *function) {
  auto signature = dyn_cast<FunctionOpInterface>(function);
  for (auto [index, value] : llvm::enumerate(op->getOperands())) {
    StringAttr named =
        signature && index < signature.getNumResults()
            ? signature.getResultAttrOfType<StringAttr>(index, kNameAttrName)
            : nullptr;
    StringRef name = named ? named.getValue() : "";
    // What a forward saves stays within its training step.
    if (!name.starts_with(kSavedPrefix))
      add(op, /*isAfter=*/false, value,
          name.consume_front(kUpdatedPrefix) ? name : "");
  }
}

void ExitFinder::visit(Operation *op) {
  auto isWritten = [&](OpOperand &operand) {
    auto linalg = dyn_cast<linalg::LinalgOp>(op);
    return isBuffer(operand.get()) && (!linalg || linalg.isDpsInit(&operand)) &&
           hasEffect<MemoryEffects::Write>(op, operand.get());
  };
  SmallVector<Value> written, others;
  for (OpOperand &operand : op->getOpOperands())
    (isWritten(operand) ? written : others).push_back(operand.get());

  bool sends = false;
  if (Operation *callee = calls.getCallee(op)) {
    sends = callee->getRegion(0).empty();
  } else if (written.empty()) {
    // An op that gives nothing and changes no operand is a print, or the like.
    sends = isa<CallOpInterface>(op) ||
            (op->getNumResults() == 0 && op->getNumRegions() == 0 &&
             !hasEffect<MemoryEffects::Free>(op));
  } else {
    llvm::erase_if(written,
                   [&](Value buffer) { return !shared.contains(buffer); });
    sends = !written.empty() && onlyCopies(op);
  }
  for (Value value : sends ? others : written)
    add(op, /*isAfter=*/!sends, value);
}

bool ExitFinder::insertAll() {
  for (Operation *function : calls.getFunctions()) {
    bool isWatched = watched.contains(function);
    if (function->getParentOfType<ModuleOp>() != module ||
        (!isWatched && calls.getCallers(function).empty()))
      continue;
    SmallVector<Operation *> ops;
    function->getRegion(0).walk([&](Operation *op) { ops.push_back(op); });
    size_t numBefore = exits.size();
    for (Operation *op : ops) {
      bool isLast = op == &op->getBlock()->back() &&
                    op->mightHaveTrait<OpTrait::IsTerminator>();
      if (!isLast && !isa_and_nonnull<trace::TraceDialect>(op->getDialect()))
        visit(op);
      else if (isLast && isWatched && op->getParentOp() == function &&
               op->getNumSuccessors() == 0 && calls.hasUnknownCallers(function))
        visitReturn(op, function);
    }
    if (!isWatched && exits.size() > numBefore)
      return false;
  }
  return true;
}

std::vector<ExitProbe> plan::insertExits(const ModulePlan &found,
                                         const flow::ValueFlow &flow,
                                         function_ref<bool(DebugOp)> canSee) {
  ExitFinder finder(found, flow);
  if (finder.insertAll() &&
      llvm::all_of(finder.exits,
                   [&](const ExitProbe &exit) { return canSee(exit.op); }))
    return std::move(finder.exits);
  for (ExitProbe &exit : finder.exits)
    exit.op.erase();
  return {};
}
