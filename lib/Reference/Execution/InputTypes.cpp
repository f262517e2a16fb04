//===- InputTypes.cpp - Types the inputs of an old trace ------------------===//

#include "Dialect/Trace/IR/TrainingStep.h"
#include "Dialect/Trace/IR/Variables.h"
#include "Reference/Execution/Entry.h"
#include "mlir/AsmParser/AsmParser.h"

using namespace mlir;
using namespace sonde;

/// Appends what becomes an argument when the trace is lowered.
static void collectInputs(Value value, SmallVectorImpl<Value> &inputs) {
  if (trace::UnpackSequenceOp unpack = trace::findUnpack(value)) {
    for (Value element : unpack.getElements())
      collectInputs(element, inputs);
    return;
  }
  Type type = value.getType();
  if (!isa<trace::CollectionType, TupleType, trace::PyNoneType>(type) &&
      (!isa<trace::AnyType>(type) || trace::isRead(value)))
    inputs.push_back(value);
}

void execution::typeInputs(func::FuncOp entry,
                           const launch::InputOptions &options) {
  SmallVector<Value> inputs;
  for (Value argument : entry.getArguments())
    collectInputs(argument, inputs);
  auto isUntyped = [](Value input) {
    return isa<trace::AnyType>(input.getType());
  };
  if (llvm::none_of(inputs, isUntyped))
    return;

  std::vector<launch::Port> ports(inputs.size());
  for (auto [input, port] : llvm::zip_equal(inputs, ports))
    if (trace::VariableAttr variable = trace::getVariable(input))
      port.name = variable.getName().str();
  launch::takeTypesFromInputs(ports, options);
  for (auto [input, port] : llvm::zip_equal(inputs, ports))
    if (isUntyped(input) && port.elementType)
      input.setType(RankedTensorType::get(
          *port.shape, parseType(port.elementType->name, entry.getContext())));
  if (auto end = dyn_cast<func::ReturnOp>(entry.front().back()))
    entry.setType(FunctionType::get(entry.getContext(),
                                    entry.front().getArgumentTypes(),
                                    end.getOperandTypes()));
}
