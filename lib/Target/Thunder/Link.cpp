//===- Link.cpp - Pairs backward traces with their forwards ---------------===//

#include "Target/Thunder/Link.h"
#include "Dialect/Trace/IR/PythonTypes.h"
#include "Dialect/Trace/IR/TrainingStep.h"
#include "Dialect/Trace/IR/Variables.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;

static StringAttr getName(Value value) {
  VariableAttr variable = getVariable(value);
  return variable ? variable.getName() : nullptr;
}

static bool isBackward(FunctionOpInterface function) {
  return function.getNumArguments() == 2 &&
         (getName(function.getArgument(0)) == "saved_for_backward" ||
          getName(function.getArgument(1)) == "cotangents");
}

namespace {
struct Forward {
  FunctionOpInterface function;
  /// The tensors that it saves.
  ValueRange saved;
  bool isTaken = false;
};
} // namespace

/// Returns what `backward` unpacks the saved tensors as, if it does.
static std::optional<ValueRange> getUnpacked(FunctionOpInterface backward) {
  UnpackSequenceOp parts = findUnpack(backward.getArgument(0));
  UnpackSequenceOp tensors = parts && parts.getNumResults() != 0
                                 ? findUnpack(parts.getResult(0))
                                 : nullptr;
  return tensors ? std::optional<ValueRange>(tensors.getElements())
                 : std::nullopt;
}

static bool namesAgree(Value unpacked, Value saved) {
  return getName(unpacked) == "_" || getName(unpacked) == getName(saved);
}

static bool valueTypesAgree(Value unpacked, Value saved) {
  return getName(unpacked) == "_" ||
         typesAgree(unpacked.getType(), saved.getType());
}

static void link(FunctionOpInterface backward,
                 MutableArrayRef<Forward> forwards, bool isOneToOne) {
  std::optional<ValueRange> unpacked = getUnpacked(backward);
  auto getMismatch = [&](const Forward &forward) {
    ValueRange values = unpacked.value_or(ValueRange());
    return std::tuple(!llvm::equal(values, forward.saved, namesAgree),
                      !llvm::equal(values, forward.saved, valueTypesAgree),
                      forward.isTaken);
  };
  Forward *best =
      llvm::min_element(forwards, [&](const Forward &lhs, const Forward &rhs) {
        return getMismatch(lhs) < getMismatch(rhs);
      });

  DenseSet<StringAttr> savedNames(llvm::from_range,
                                  llvm::map_range(best->saved, getName));
  bool sharesAName =
      !unpacked || unpacked->empty() ||
      llvm::any_of(*unpacked, [&](Value value) {
        return !savedNames.empty() &&
               (getName(value) == "_" || savedNames.contains(getName(value)));
      });
  bool hasRival =
      !isOneToOne && llvm::any_of(forwards, [&](const Forward &other) {
        return getMismatch(other) == getMismatch(*best) &&
               !llvm::equal(other.saved, best->saved, valueTypesAgree);
      });
  if (!sharesAName || hasRival) {
    InFlightDiagnostic diag =
        emitWarning(backward.getLoc())
        << "cannot tell which forward this backward belongs to, so it has none";
    diag.attachNote(best->function.getLoc())
        << (hasRival ? "this one fits, and so does another"
                     : "this one saves other names");
    return;
  }
  best->isTaken = true;
  backward.getContext()
      ->getLoadedDialect<TraceDialect>()
      ->getForwardAttrHelper()
      .setAttr(backward, FlatSymbolRefAttr::get(best->function));
}

void thunder::linkBackwardTraces(ModuleOp module) {
  SmallVector<Forward> forwards;
  SmallVector<FunctionOpInterface> backwards;
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (isBackward(function))
      backwards.push_back(function);
    else if (std::optional<ForwardResults> results =
                 ForwardResults::get(function))
      forwards.push_back({function, results->saved.getElements()
                                        .front()
                                        .getDefiningOp()
                                        ->getOperands()});
  }
  if (!forwards.empty())
    for (FunctionOpInterface backward : backwards)
      link(backward, forwards, forwards.size() == backwards.size());
}
