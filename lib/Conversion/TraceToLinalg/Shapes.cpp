//===- Shapes.cpp - Lowers ops that move elements -------------------------===//

#include "Conversion/TraceToLinalg/Lowerings.h"

using namespace mlir;
using namespace sonde::lowering;

static Object lowerBroadcastInDim(const Call &call) {
  TensorBuilder &builder = call.builder;
  Alias *input = call(0, "a").asAlias();
  Shape shape = call(1, "shape").asSizes();
  Dims dims = call(2, "broadcast_dimensions").asDims(shape.size());
  if (call.hasFailed() ||
      static_cast<int64_t>(dims.size()) != getRank(input->value))
    return call.fail("expected one entry for each dimension of the input");

  Shape sizes = builder.getShape(input->value);
  LoopExprs indices;
  for (auto [size, dim] : llvm::zip_equal(sizes, dims)) {
    if (size.getStatic() != 1)
      builder.require(eq(size, shape[dim]), "only a size of 1 can be expanded");
    bool isRepeated = size.getStatic() == 1 && shape[dim].getStatic() != 1;
    indices.push_back(isRepeated ? builder.getAffineConstantExpr(0)
                                 : builder.getAffineDimExpr(dim));
  }
  Scalar keepsCount =
      eq(builder.countElements(sizes), builder.countElements(shape));
  return call.storage.addView(
      input,
      [=, &builder](Value tensor) {
        return builder.rearrange({tensor, indices}, shape);
      },
      input->isContiguous && keepsCount.getStatic() == 1);
}

static Object permute(const Call &call, Alias *input, const Dims &order) {
  TensorBuilder &builder = call.builder;
  Shape sizes = builder.getShape(input->value), shape;
  if (order.size() != sizes.size())
    return call.fail("expected a permutation of the input's dimensions");
  LoopExprs indices(order.size());
  Dims moved;
  for (auto [loop, dim] : llvm::enumerate(order)) {
    indices[dim] = builder.getAffineDimExpr(loop);
    shape.push_back(sizes[dim]);
    if (sizes[dim].getStatic() != 1)
      moved.push_back(dim);
  }
  return call.storage.addView(
      input,
      [=, &builder](Value tensor) {
        return builder.rearrange({tensor, indices}, shape);
      },
      input->isContiguous && llvm::is_sorted(moved));
}

static Object lowerPermute(const Call &call) {
  Alias *input = call(0, "input").asAlias();
  if (!input)
    return {};
  return permute(call, input, call(1, "dims").asDims(getRank(input->value)));
}

static Object lowerSwapDims(const Call &call) {
  Alias *input = call(0, "input").asAlias();
  if (!input)
    return {};
  int64_t rank = getRank(input->value);
  auto order = llvm::to_vector<4>(llvm::seq(rank));
  if (rank > 0)
    std::swap(order[call(1, "dim0").asDim(rank)],
              order[call(2, "dim1").asDim(rank)]);
  return permute(call, input, order);
}

static Object lowerReshape(const Call &call) {
  TensorBuilder &builder = call.builder;
  Alias *input = call(0, "input").asAlias();
  Shape shape = call(1, "shape").asSizes();
  if (call.hasFailed())
    return {};
  auto *open =
      llvm::find_if(shape, [](Scalar size) { return size.getStatic() == -1; });
  if (open != shape.end())
    *open = builder.countElements(builder.getShape(input->value)) /
            max(-builder.countElements(shape), 1);
  // PyTorch copies what it cannot describe with strides.
  if (!input->isContiguous)
    return builder.reshape(input->value, shape);
  return call.storage.addView(
      input,
      [=, &builder](Value tensor) { return builder.reshape(tensor, shape); },
      /*isContiguous=*/true);
}

static Object lowerSqueeze(const Call &call) {
  TensorBuilder &builder = call.builder;
  Alias *input = call(0, "a").asAlias();
  if (!input)
    return {};
  Dims dims = call(1, "dims").asDims(getRank(input->value));
  Shape shape;
  LoopExprs indices;
  for (auto [dim, size] : llvm::enumerate(builder.getShape(input->value))) {
    if (llvm::is_contained(dims, static_cast<int64_t>(dim))) {
      builder.require(eq(size, 1), "only a size of 1 can be squeezed");
      indices.push_back(builder.getAffineConstantExpr(0));
    } else {
      indices.push_back(builder.getAffineDimExpr(shape.size()));
      shape.push_back(size);
    }
  }
  return call.storage.addView(
      input,
      [=, &builder](Value tensor) {
        return builder.rearrange({tensor, indices}, shape);
      },
      input->isContiguous);
}

static Object lowerSlice(const Call &call) {
  TensorBuilder &builder = call.builder;
  Alias *input = call(0, "a").asAlias();
  if (!input)
    return {};
  TensorBuilder::Slice slice = builder.getWholeSlice(input->value);
  Shape sizes = slice.sizes, ends = call(2, "end_indices").asSizes();
  slice.offsets = call(1, "start_indices").asSizes();
  if (Argument strides = call(3, "strides"); !strides.isNone())
    slice.strides = strides.asSizes();
  if (!llvm::all_equal({sizes.size(), ends.size(), slice.offsets.size(),
                        slice.strides.size()}))
    return call.fail("expected one entry for each dimension of the input");

  bool isContiguous = input->isContiguous, hasSeveralRows = false;
  for (auto [start, end, stride, size, whole] : llvm::zip_equal(
           slice.offsets, ends, slice.strides, slice.sizes, sizes)) {
    builder.require((start >= 0) & (end <= whole) & (stride > 0),
                    "the slice is outside the tensor");
    size = (max(end - start, 0) + stride - 1) / max(stride, 1);
    isContiguous &= stride.getStatic() == 1 &&
                    (!hasSeveralRows || eq(size, whole).getStatic() == 1);
    hasSeveralRows |= size.getStatic() != 1;
  }
  return call.storage.addView(
      input,
      [=, &builder](Value tensor) {
        return builder.extractSlice(tensor, slice);
      },
      isContiguous);
}

static Object lowerUnfold(const Call &call) {
  TensorBuilder &builder = call.builder;
  Value input = call(0, "input").asTensor();
  int64_t size = call(2, "size").asInt(), step = call(3, "step").asInt();
  if (call.hasFailed() || step <= 0)
    return call.fail("expected 'step' to be positive");
  int64_t rank = getRank(input), dim = call(1, "dimension").asDim(rank);
  Shape shape = builder.getShape(input);
  LoopExprs indices = builder.getLoops(rank);
  if (rank > 0) {
    builder.require(shape[dim] >= size, "the window is longer than the tensor");
    shape[dim] = (shape[dim] - size) / step + 1;
    indices[dim] = indices[dim] * step + builder.getAffineDimExpr(rank);
  }
  shape.push_back(builder.getSize(size));
  return call.storage.addView(
      call(0, "input").asAlias(),
      [=, &builder](Value tensor) {
        return builder.rearrange({tensor, indices}, shape);
      },
      /*isContiguous=*/false);
}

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
  Type dtype = call.getResultDType(getDType(tensors[0]));
  for (Value &tensor : tensors) {
    if (getRank(tensor) != rank || rank == 0)
      return call.fail("expected tensors of one rank, above 0");
    tensor = call.builder.convert(tensor, dtype);
  }
  return call.builder.concat(tensors, call(1, "dim").asDim(rank, 0));
}

Value sonde::lowering::flip(TensorBuilder &builder, Value tensor,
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

Value sonde::lowering::pad(TensorBuilder &builder, Value tensor, Scalar element,
                           ArrayRef<Padding> paddings) {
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

void sonde::lowering::addShapeLowerings(Lowerings &table) {
  table.addToBoth("cat", lowerCat);
  table.addToBoth("flip", lowerFlip);
  table.addToBoth("reshape", lowerReshape);
  table.addToBoth("view", lowerReshape);
  table.prims["broadcast_in_dim"] = lowerBroadcastInDim;
  table.prims["pad"] = lowerPad;
  table.prims["slice"] = lowerSlice;
  table.prims["squeeze"] = lowerSqueeze;
  table.prims["transpose"] = table.torch["permute"] = lowerPermute;
  table.prims["unfold"] = lowerUnfold;
  table.torch["fliplr"] = flipAlong(1);
  table.torch["flipud"] = flipAlong(0);
  table.torch["transpose"] = lowerSwapDims;
}
