//===- Creation.cpp - Lowers ops that make a tensor from numbers ----------===//

#include "Reference/TraceToLinalg/Lowerings.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

static Value fill(const Call &call, Scalar element) {
  Type dtype = call.getCreatedDType(call.builder.getF32Type());
  return call.builder.full(call(0, "size").asSizes(), element.to(dtype));
}

static Lowering fillWith(double number) {
  return [=](const Call &call) {
    return fill(call,
                Scalar::get(call.builder, call.builder.getF64Type(), number));
  };
}

/// A method such as `new_zeros` takes its sizes whole or one by one.
static Lowering fillLikeSelf(double number) {
  return [=](const Call &call) -> Object {
    Value self = call(0, "self").asTensor();
    Shape shape = call(1, "size").asSizes();
    for (size_t next = 2; !call(next, "").isNone(); ++next)
      shape.push_back(call(next, "size").asNumber().toIndex());
    if (call.hasFailed())
      return {};
    return call.builder.full(
        shape, Scalar::get(call.builder, call.getCreatedDType(getDType(self)),
                           number));
  };
}

static Object lowerIota(const Call &call) {
  Type dtype = call.getCreatedDType(call.builder.getI64Type());
  Type wide = dtype.isInteger() ? Type(call.builder.getI64Type())
                                : call.builder.getF64Type();
  Scalar start = call(Call::kKeyword, "start").asScalar(wide);
  Scalar step = call(Call::kKeyword, "step").asScalar(wide);
  return call.builder.generate(
      call(0, "length").asNumber().toIndex(), dtype,
      [&](Index index) { return start + step * index[0].to(wide); });
}

/// Appends the numbers in nested sequences of `shape` to `elements`.
static void collect(const Call &call, Argument nested, ArrayRef<int64_t> shape,
                    Type dtype, SmallVectorImpl<Value> &elements) {
  if (shape.empty())
    return elements.push_back(nested.asScalar(dtype).getValue());
  std::vector<Argument> parts = nested.asElements();
  if (!nested.isSequence() || static_cast<int64_t>(parts.size()) != shape[0])
    return call.builder.fail("the sequences differ in length");
  for (Argument part : parts)
    collect(call, part, shape.drop_front(), dtype, elements);
}

Value sonde::trace_to_linalg::makeTensor(const Call &call, Argument data,
                                         Type dtype) {
  Dims shape;
  for (Argument level = data; level.isSequence();) {
    std::vector<Argument> parts = level.asElements();
    shape.push_back(parts.size());
    if (parts.empty())
      break;
    level = parts[0];
  }
  SmallVector<Value> elements;
  collect(call, data, shape, dtype, elements);
  if (call.hasFailed())
    return {};
  if (elements.empty())
    return tensor::EmptyOp::create(call.builder, shape, dtype);
  return tensor::FromElementsOp::create(
      call.builder, RankedTensorType::get(shape, dtype), elements);
}

static Object lowerFromSequence(const Call &call) {
  return makeTensor(call, call(0, "data"),
                    call.getCreatedDType(call.builder.getF32Type()));
}

void sonde::trace_to_linalg::addCreationLowerings(Lowerings &lowerings) {
  lowerings.addToBoth("full", [](const Call &call) {
    return fill(call, call(1, "fill_value").asNumber());
  });
  // Zeros, so that every run gives the same results.
  lowerings.addToBoth("empty", fillWith(0));
  lowerings.torch["zeros"] = fillWith(0);
  lowerings.torch["ones"] = fillWith(1);
  lowerings.torch["new_empty"] = lowerings.torch["new_zeros"] = fillLikeSelf(0);
  lowerings.torch["new_ones"] = fillLikeSelf(1);
  lowerings.prims["iota"] = lowerIota;
  lowerings.prims["tensor_from_sequence"] = lowerings.torch["tensor"] =
      lowerFromSequence;
}
