//===- Exits.cpp - Where values leave a program ---------------------------===//

#include "Analysis/Plan/Exits.h"
#include "Analysis/Plan/ProbedOps.h"
#include "Support/Signature.h"
#include "Support/Walks.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "sonde/Dialect/Trace/IR/TraceInterfaces.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::flow;
using namespace sonde::plan;
using trace::DebugOp;

/// A type that is not known to hold only integers may hold floats.
static bool mayHoldNan(Value value) {
  Type element = getElementTypeOrSelf(getElementTypeOrSelf(value));
  return isa<FloatType, ComplexType, TupleType>(element) ||
         isa<trace::AnyType, trace::CollectionType,
             trace::ProbeDataTypeInterface>(element) ||
         (isa<OpaqueType>(element) &&
          !cast<OpaqueType>(element).getTypeData().contains("token"));
}

namespace {
class ExitFinder {
public:
  ExitFinder(const ModulePlan &found, const ValueFlow &flow,
             function_ref<bool(DebugOp)> canSee);

  void insertAll();

  Exits exits;

private:
  void findSharedBuffers();
  void spread(SetVector<Value> &buffers,
              function_ref<bool(OpOperand &, Value)> mayEnter);
  /// Returns null if no probe can see `value` there.
  ExitProbe *tryToAdd(Operation *op, bool isAfter, Value value);
  ExitProbe *add(Operation *op, bool isAfter, Value value);
  void addStore(Operation *op, Value buffer, ArrayRef<Value> stored);
  void visitReturn(Operation *op, Operation *function);
  void visitMarked(Operation *op, StringRef name);
  void visit(Operation *op);

  function_ref<bool(DebugOp)> canSee;
  ModuleOp module;
  const ValueFlow &flow;
  const CallIndex &calls;
  /// The functions that have probes, or call one that has.
  SetVector<Operation *> watched;
  /// The buffers that may be an argument of the program, or a global.
  SetVector<Value> shared;
  /// Where a shared buffer goes to a function that others give a private one.
  DenseSet<OpOperand *> lent;
};
} // namespace

ExitFinder::ExitFinder(const ModulePlan &found, const ValueFlow &flow,
                       function_ref<bool(DebugOp)> canSee)
    : canSee(canSee), module(found.module), flow(flow),
      calls(flow.getCallIndex()) {
  for (const NamedProbe &probe : found.probes)
    if (Operation *function = getEnclosingFunction(probe.op))
      watched.insert(function);
  for (size_t next = 0; next < watched.size(); ++next)
    for (Operation *call : calls.getCallers(watched[next]))
      if (Operation *caller = getEnclosingFunction(call))
        watched.insert(caller);
  findSharedBuffers();
}

void ExitFinder::spread(SetVector<Value> &buffers,
                        function_ref<bool(OpOperand &, Value)> mayEnter) {
  for (size_t next = 0; next < buffers.size(); ++next) {
    for (OpOperand &use : buffers[next].getUses()) {
      for (const ValueFlow::Edge &edge : flow.getEdges(use))
        if (edge.kind != ValueFlow::Edge::Call || mayEnter(use, edge.target))
          buffers.insert(edge.target);
      if (Operation *user = use.getOwner();
          isa<ViewLikeOpInterface>(user) ||
          user->hasTrait<OpTrait::Elementwise>())
        buffers.insert_range(
            llvm::make_filter_range(user->getResults(), isBuffer));
    }
  }
}

void ExitFinder::findSharedBuffers() {
  SetVector<Value> allocated;
  module.walk([&](Operation *op) {
    // A buffer that is read from memory may be any.
    if (isa<memref::GetGlobalOp, memref::LoadOp>(op) &&
        isBuffer(op->getResult(0)))
      shared.insert(op->getResult(0));
    else if (onlyAllocates(op) && isBuffer(op->getResult(0)))
      allocated.insert(op->getResult(0));
  });
  for (Operation *function : calls.getFunctions())
    if (calls.hasUnknownCallers(function) && !function->getRegion(0).empty())
      shared.insert_range(llvm::make_filter_range(
          function->getRegion(0).getArguments(), isBuffer));

  spread(allocated, [](OpOperand &, Value) { return true; });
  spread(shared, [&](OpOperand &use, Value parameter) {
    if (!allocated.contains(parameter))
      return true;
    lent.insert(&use);
    return false;
  });
}

ExitProbe *ExitFinder::tryToAdd(Operation *op, bool isAfter, Value value) {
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
  Operation *parent = op->getParentOp();
  bool takesAnyOp = isa<FunctionOpInterface, LoopLikeOpInterface>(parent);
  if (!watched.contains(getEnclosingFunction(op)) || !canSee(probe) ||
      (!takesAnyOp && findComplaint(parent))) {
    probe.erase();
    return nullptr;
  }
  exits.probes.push_back(
      {probe, isBuffer(value) ? Exit::Memory : Exit::Value, ""});
  return &exits.probes.back();
}

ExitProbe *ExitFinder::add(Operation *op, bool isAfter, Value value) {
  if (!mayHoldNan(value))
    return nullptr;
  ExitProbe *exit = tryToAdd(op, isAfter, value);
  if (!exit)
    exits.areAllSeen = false;
  return exit;
}

/// Looks at what a copy stores, which is cheap. Where it cannot, it looks at
/// the buffer, after `op` or else after the nearest op around it.
void ExitFinder::addStore(Operation *op, Value buffer, ArrayRef<Value> stored) {
  if (!mayHoldNan(buffer))
    return;
  bool isMasked = llvm::any_of(stored, [](Value value) {
    return isa<VectorType>(value.getType()) &&
           getElementTypeOrSelf(value).isInteger(1);
  });
  auto isSeen = [&](Value value) {
    return !mayHoldNan(value) || tryToAdd(op, /*isAfter=*/false, value);
  };
  if (!stored.empty() && onlyCopies(op) && !isMasked &&
      llvm::all_of(stored, isSeen))
    return;
  for (Operation *anchor = op; !isFunction(anchor);
       anchor = anchor->getParentOp()) {
    Region *around = anchor->getParentRegion();
    if (!buffer.getParentRegion()->isAncestor(around))
      buffer = skipViews(buffer);
    if (buffer.getParentRegion()->isAncestor(around) &&
        tryToAdd(anchor, /*isAfter=*/true, buffer))
      return;
  }
  exits.areAllSeen = false;
}

void ExitFinder::visitReturn(Operation *op, Operation *function) {
  auto signature = dyn_cast<FunctionOpInterface>(function);
  for (auto [index, value] : llvm::enumerate(op->getOperands())) {
    auto getText = [&, index = index](StringRef key) -> StringRef {
      if (!signature || index >= signature.getNumResults())
        return "";
      auto text = signature.getResultAttrOfType<StringAttr>(index, key);
      return text ? text.getValue() : "";
    };
    StringRef name = getText(kNameAttrName);
    // What a forward saves stays within its training step.
    if (name.starts_with(kSavedPrefix))
      continue;
    ExitProbe *exit = add(op, /*isAfter=*/false, value);
    if (!exit)
      continue;
    exit->result = name;
    if (name.consume_front(kUpdatedPrefix)) {
      exit->kind = Exit::Memory;
      exit->updatedInput = name;
    } else if (getText(kRoleAttrName) == kLossRole) {
      exit->kind = Exit::Loss;
    }
  }
}

void ExitFinder::visitMarked(Operation *op, StringRef name) {
  auto role = op->getAttrOfType<StringAttr>(kRoleAttrName);
  for (Value value : op->getOperands()) {
    if (ExitProbe *exit = add(op, /*isAfter=*/false, value)) {
      exit->result = name;
      if (role && role == kLossRole)
        exit->kind = Exit::Loss;
    }
  }
}

/// Returns true for a print or the like, given that `op` writes no operand.
static bool sendsOperands(Operation *op) {
  // What stands in a terminator, as in `scf.forall`, makes that op's results.
  return isa<CallOpInterface>(op) ||
         (op->getNumResults() == 0 && op->getNumRegions() == 0 &&
          !hasEffect<MemoryEffects::Free>(op) &&
          !op->getParentOp()->hasTrait<OpTrait::IsTerminator>());
}

void ExitFinder::visit(Operation *op) {
  if (auto name = op->getAttrOfType<StringAttr>(kExitAttrName))
    return visitMarked(op, name);
  Operation *callee = calls.getCallee(op);
  if (callee && !callee->getRegion(0).empty()) {
    for (OpOperand &operand : op->getOpOperands())
      if (lent.contains(&operand))
        addStore(op, operand.get(), {});
    return;
  }

  auto isWritten = [&](OpOperand &operand) {
    auto linalg = dyn_cast<linalg::LinalgOp>(op);
    return isBuffer(operand.get()) && (!linalg || linalg.isDpsInit(&operand)) &&
           hasEffect<MemoryEffects::Write>(op, operand.get());
  };
  SmallVector<Value> written, others;
  for (OpOperand &operand : op->getOpOperands()) {
    if (isWritten(operand))
      written.push_back(operand.get());
    else
      others.push_back(operand.get());
  }
  for (Value buffer : written)
    if (shared.contains(buffer))
      addStore(op, buffer, others);
  if (written.empty() && (callee || sendsOperands(op)))
    for (Value value : others)
      add(op, /*isAfter=*/false, value);
}

void ExitFinder::insertAll() {
  for (Operation *function : calls.getFunctions()) {
    bool isWatched = watched.contains(function);
    if (function->getParentOfType<ModuleOp>() != module ||
        (!isWatched && calls.getCallers(function).empty()))
      continue;
    SmallVector<Operation *> ops;
    function->getRegion(0).walk([&](Operation *op) { ops.push_back(op); });
    for (Operation *op : ops) {
      bool isLast = op == &op->getBlock()->back() &&
                    op->mightHaveTrait<OpTrait::IsTerminator>();
      if (!isLast && !isa_and_nonnull<trace::TraceDialect>(op->getDialect()))
        visit(op);
      else if (isLast && isWatched && op->getParentOp() == function &&
               op->getNumSuccessors() == 0 && calls.hasUnknownCallers(function))
        visitReturn(op, function);
    }
  }
}

Exits plan::insertExits(const ModulePlan &found, const flow::ValueFlow &flow,
                        function_ref<bool(DebugOp)> canSee) {
  ExitFinder finder(found, flow, canSee);
  finder.insertAll();
  return std::move(finder.exits);
}
