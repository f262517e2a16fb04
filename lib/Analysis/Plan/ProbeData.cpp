//===- ProbeData.cpp - The elements of values that are no arrays ----------===//

#include "Analysis/Plan/ProbeData.h"
#include "Analysis/Rules/TorchCalls.h"
#include "Support/Signature.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Diagnostics.h"
#include "sonde/Dialect/Trace/IR/TraceInterfaces.h"
#include "llvm/Support/Threading.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::plan;

static TensorType applyRule(const rules::TypeRule &rule, Type type) {
  std::string text = rule.as;
  if (text.empty()) {
    llvm::raw_string_ostream(text) << type;
    text = rules::spellAsTensor(text);
  }
  // With no such type the value has no data, of which the lowering warns.
  uint64_t thread = llvm::get_threadid();
  ScopedDiagnosticHandler quiet(type.getContext(), [&](Diagnostic &) {
    return success(llvm::get_threadid() == thread);
  });
  return dyn_cast_or_null<TensorType>(parseType(text, type.getContext()));
}

TensorType ProbeData::getDataType(Type type) {
  auto [entry, isNew] = dataTypes.try_emplace(type);
  if (!isNew)
    return entry->second;
  if (auto interface = dyn_cast<trace::ProbeDataTypeInterface>(type))
    return entry->second = interface.getDataType();
  if (const rules::TypeRule *rule = rules.findDataRule(type))
    return entry->second = applyRule(*rule, type);
  return nullptr;
}

Value ProbeData::build(trace::DebugOp probe, Value value) {
  OpBuilder builder(probe);
  Type type = value.getType();
  if (auto interface = dyn_cast<trace::ProbeDataTypeInterface>(type))
    return interface.buildData(builder, probe.getLoc(), value);
  StringAttr name = builder.getStringAttr(rules.findDataRule(type)->data);
  return builder.create(probe.getLoc(), name, value, getDataType(type))
      ->getResult(0);
}

void ProbeData::convertOperands(trace::DebugOp probe) {
  for (OpOperand &operand : probe->getOpOperands()) {
    Value value = operand.get();
    if (!getDataType(value.getType()))
      continue;
    // Any other type may be a buffer, which changes.
    bool isFixed =
        rules.getTypeRole(value.getType()) == rules::TypeRole::Tensor;
    Value &data = built[{value, probe->getBlock()}];
    if (!data || !isFixed)
      data = build(probe, value);
    operand.set(data);
  }
}

void ProbeData::convertSparseOperands(trace::DebugOp probe) {
  for (OpOperand &operand : probe->getOpOperands()) {
    auto type = dyn_cast<RankedTensorType>(operand.get().getType());
    if (!type || !type.getEncoding() || !getDataType(type))
      continue;
    operand.set(build(probe, operand.get()));
    operand.get().getDefiningOp()->setAttr(kForProbeAttrName,
                                           UnitAttr::get(type.getContext()));
  }
}

bool plan::isPartOfProbe(Operation *op) {
  return op && (isa<trace::DebugOp>(op) ||
                (op->getNumOperands() == 1 &&
                 op->getDiscardableAttr(kForProbeAttrName)));
}

SmallVector<Value> plan::getObserved(ValueRange values) {
  return llvm::map_to_vector(values, [](Value value) {
    Operation *maker = value.getDefiningOp();
    return isPartOfProbe(maker) ? maker->getOperand(0) : value;
  });
}
