//===- Shapes.cpp - Lowers ops that move elements -------------------------===//

#include "Reference/TraceToLinalg/MapElements.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

static Object lowerCat(const Call &call) {
  SmallVector<Value> tensors;
  for (Argument element : call(0, "tensors").asElements())
    tensors.push_back(element.asTensor());
  if (call.hasFailed() || tensors.empty())
    return call.fail("expected at least one tensor");
  Value first = tensors[0];
  // PyTorch lets an empty vector stand beside tensors of any rank.
  llvm::erase_if(tensors, [](Value tensor) {
    return cast<ShapedType>(tensor.getType()).getShape().equals(0);
  });
  if (tensors.empty())
    return first;
  int64_t rank = getRank(tensors[0]);
  Type dtype = promote(call, call(0, "tensors").asElements());
  for (Value &tensor : tensors) {
    if (getRank(tensor) != rank || rank == 0)
      return call.fail("expected tensors of one rank, above 0");
    tensor = call.builder.convert(tensor, dtype);
  }
  return call.builder.concat(tensors, call(1, "dim").asDim(rank, 0));
}

Value sonde::trace_to_linalg::flip(TensorBuilder &builder, Value tensor,
                                   ArrayRef<int64_t> dims) {
  Shape shape = builder.getShape(tensor);
  return builder.generate(shape, getDType(tensor), [&](Index index) {
    Scalars source(index);
    for (int64_t dim : dims)
      source[dim] = shape[dim] - 1 - index[dim];
    return builder.extract(tensor, source);
  });
}

static Object lowerFlip(const Call &call) {
  Value input = call(0, "input").asTensor();
  if (!input)
    return {};
  return flip(call.builder, input, call(1, "dims").asDims(getRank(input)));
}

static Lowering flipAlong(int64_t dim) {
  return [=](const Call &call) -> Object {
    Value input = call(0, "input").asTensor();
    if (!input || getRank(input) <= dim)
      return call.fail("the input has too few dimensions");
    return flip(call.builder, input, dim);
  };
}

Value sonde::trace_to_linalg::pad(TensorBuilder &builder, Value tensor,
                                  Scalar element, ArrayRef<Padding> paddings) {
  // A negative edge cuts into the tensor once it is padded.
  TensorBuilder::Slice placed = builder.getWholeSlice(tensor), kept = placed;
  Shape shape;
  bool grows = false, shrinks = false;
  for (auto [dim, padding] : llvm::enumerate(paddings)) {
    builder.require(padding.interior >= 0, "interior padding is negative");
    Scalar size = placed.sizes[dim];
    Scalar spread = size + max(size - 1, 0) * padding.interior;
    placed.offsets[dim] = max(padding.low, 0);
    placed.strides[dim] = padding.interior + 1;
    shape.push_back(spread + placed.offsets[dim] + max(padding.high, 0));
    kept.offsets[dim] = max(-padding.low, 0);
    kept.sizes[dim] = spread + padding.low + padding.high;
    builder.require(kept.sizes[dim] >= 0, "the padding leaves a negative size");
    grows |= eq(shape[dim], size).getStatic() != 1;
    shrinks |= eq(shape[dim], kept.sizes[dim]).getStatic() != 1;
  }
  if (grows)
    tensor = builder.insertSlice(tensor, builder.full(shape, element), placed);
  return shrinks ? builder.extractSlice(tensor, kept) : tensor;
}

static Object lowerPad(const Call &call) {
  Value input = call(0, "a").asTensor();
  SmallVector<Padding> paddings;
  for (Argument entry : call(2, "padding_config").asElements())
    if (Shape parts = entry.asSizes(); parts.size() == 3)
      paddings.push_back({parts[0], parts[1], parts[2]});
  if (call.hasFailed() ||
      static_cast<int64_t>(paddings.size()) != getRank(input))
    return call.fail("expected (low, high, interior) for each dimension");
  return pad(call.builder, input,
             call(1, "padding_value").asScalar(getDType(input)), paddings);
}

static Object lowerRoll(const Call &call) {
  TensorBuilder &builder = call.builder;
  Value input = call(0, "input").asTensor();
  if (!input)
    return {};
  Shape whole = builder.getShape(input), shifts = call(1, "shifts").asSizes();
  Dims dims;
  if (Argument given = call(2, "dims"); !given.isNone())
    for (Argument dim : given.asElements())
      dims.push_back(dim.asDim(getRank(input)));
  if (dims.empty() || whole.empty()) {
    input = builder.reshape(input, builder.countElements(whole));
    dims = {0};
  }
  if (call.hasFailed() || shifts.size() != dims.size())
    return call.fail("expected one shift for each dimension");
  Shape shape = builder.getShape(input);
  Value rolled = builder.generate(shape, getDType(input), [&](Index index) {
    Scalars source(index);
    for (auto [dim, shift] : llvm::zip_equal(dims, shifts)) {
      Scalar size = max(shape[dim], 1);
      source[dim] = (source[dim] + size - shift % size) % size;
    }
    return builder.extract(input, source);
  });
  return builder.reshape(rolled, whole);
}

void sonde::trace_to_linalg::addShapeLowerings(Lowerings &lowerings) {
  lowerings.addToBoth("cat", lowerCat);
  lowerings.addToBoth("flip", lowerFlip);
  lowerings.prims["pad"] = lowerPad;
  lowerings.torch["fliplr"] = flipAlong(1);
  lowerings.torch["flipud"] = flipAlong(0);
  lowerings.torch["roll"] = lowerRoll;
}
