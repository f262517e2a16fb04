//===- Views.cpp - Lowers ops whose result shares its input's elements ----===//

#include "Reference/TraceToLinalg/Lowerings.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

static Object addRearrangement(const Call &call, Alias *input,
                               const LoopExprs &indices, const Shape &shape,
                               Dims strides) {
  return call.storage.addView(
      input, std::move(strides), [=, &builder = call.builder](Value tensor) {
        return builder.rearrange({tensor, indices}, shape);
      });
}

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
  Dims strides(shape.size());
  for (auto [size, dim, stride] :
       llvm::zip_equal(sizes, dims, input->strides)) {
    if (size.getStatic() != 1)
      builder.require(eq(size, shape[dim]), "only a size of 1 can be expanded");
    bool isRepeated = size.getStatic() == 1 && shape[dim].getStatic() != 1;
    indices.push_back(isRepeated ? builder.getAffineConstantExpr(0)
                                 : builder.getAffineDimExpr(dim));
    strides[dim] = isRepeated ? 0 : stride;
  }
  return addRearrangement(call, input, indices, shape, strides);
}

static Object permute(const Call &call, Alias *input, const Dims &order) {
  TensorBuilder &builder = call.builder;
  Shape sizes = builder.getShape(input->value), shape;
  if (order.size() != sizes.size())
    return call.fail("expected a permutation of the input's dimensions");
  LoopExprs indices(order.size());
  Dims strides;
  for (auto [loop, dim] : llvm::enumerate(order)) {
    indices[dim] = builder.getAffineDimExpr(loop);
    shape.push_back(sizes[dim]);
    strides.push_back(input->strides[dim]);
  }
  return addRearrangement(call, input, indices, shape, strides);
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
  std::optional<Dims> strides =
      input->isContiguous()
          ? getDenseStrides(getNominalSizes(shape))
          : getReshapedStrides(input->getSizes(), input->strides,
                               getNominalSizes(shape));
  // PyTorch copies what it cannot describe with strides.
  if (!strides)
    return builder.reshape(input->value, shape);
  return call.storage.addView(input, *strides, [=, &builder](Value tensor) {
    return builder.reshape(tensor, shape);
  });
}

static Object lowerSqueeze(const Call &call) {
  TensorBuilder &builder = call.builder;
  Alias *input = call(0, "a").asAlias();
  if (!input)
    return {};
  Dims dims = call(1, "dims").asDims(getRank(input->value));
  Shape shape;
  LoopExprs indices;
  Dims strides;
  for (auto [dim, size] : llvm::enumerate(builder.getShape(input->value))) {
    if (llvm::is_contained(dims, static_cast<int64_t>(dim))) {
      builder.require(eq(size, 1), "only a size of 1 can be squeezed");
      indices.push_back(builder.getAffineConstantExpr(0));
    } else {
      indices.push_back(builder.getAffineDimExpr(shape.size()));
      shape.push_back(size);
      strides.push_back(input->strides[dim]);
    }
  }
  return addRearrangement(call, input, indices, shape, strides);
}

static Object addSlice(const Call &call, Alias *input,
                       const TensorBuilder::Slice &slice) {
  Shape whole = call.builder.getShape(input->value);
  Dims sizes = getNominalSizes(slice.sizes), strides = input->strides;
  for (auto [dim, step] : llvm::enumerate(getNominalSizes(slice.strides))) {
    // Nominal sizes do not show the gap that the slice leaves.
    if ((!whole[dim].getStatic() || !slice.sizes[dim].getStatic()) &&
        eq(whole[dim], slice.sizes[dim]).getStatic() != 1)
      for (auto [outer, old] : llvm::zip_equal(strides, input->strides))
        if (old > input->strides[dim])
          outer += (sizes[dim] * step + 1) * input->strides[dim];
    if (sizes[dim] > 1)
      strides[dim] *= step;
  }
  return call.storage.addView(input, strides,
                              [=, &builder = call.builder](Value tensor) {
                                return builder.extractSlice(tensor, slice);
                              });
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

  for (auto [start, end, stride, size, whole] : llvm::zip_equal(
           slice.offsets, ends, slice.strides, slice.sizes, sizes)) {
    builder.require((start >= 0) & (end <= whole) & (stride > 0),
                    "the slice is outside the tensor");
    size = (max(end - start, 0) + stride - 1) / max(stride, 1);
  }
  return addSlice(call, input, slice);
}

static Object lowerNarrow(const Call &call) {
  Alias *input = call(0, "input").asAlias();
  if (!input || getRank(input->value) == 0)
    return call.fail("the input has too few dimensions");
  TensorBuilder::Slice slice = call.builder.getWholeSlice(input->value);
  int64_t dim = call(1, "dim").asDim(getRank(input->value));
  Scalar whole = slice.sizes[dim],
         start = call(2, "start").asNumber().toIndex();
  start = slice.offsets[dim] = select(start < 0, start + whole, start);
  Scalar length = slice.sizes[dim] = call(3, "length").asNumber().toIndex();
  call.builder.require((start >= 0) & (length >= 0) & (start + length <= whole),
                       "the slice is outside the tensor");
  return addSlice(call, input, slice);
}

static Object lowerUnfold(const Call &call) {
  TensorBuilder &builder = call.builder;
  Alias *input = call(0, "input").asAlias();
  int64_t size = call(2, "size").asInt(), step = call(3, "step").asInt();
  if (call.hasFailed() || step <= 0)
    return call.fail("expected 'step' to be positive");
  int64_t rank = getRank(input->value), dim = call(1, "dimension").asDim(rank);
  Shape shape = builder.getShape(input->value);
  LoopExprs indices = builder.getLoops(rank);
  Dims strides = input->strides;
  strides.push_back(rank > 0 ? strides[dim] : 1);
  if (rank > 0) {
    builder.require(shape[dim] >= size, "the window is longer than the tensor");
    shape[dim] = (shape[dim] - size) / step + 1;
    indices[dim] = indices[dim] * step + builder.getAffineDimExpr(rank);
    strides[dim] *= step;
  }
  shape.push_back(builder.getSize(size));
  return addRearrangement(call, input, indices, shape, strides);
}

static Object lowerDiagonal(const Call &call) {
  TensorBuilder &builder = call.builder;
  Alias *input = call(0, "input").asAlias();
  if (!input)
    return {};
  Shape sizes = builder.getShape(input->value), shape;
  int64_t rank = getRank(input->value), offset = call(1, "offset").asInt(0);
  int64_t row = call(2, "dim1").asDim(rank, 0);
  int64_t column = call(3, "dim2").asDim(rank, 1);
  if (call.hasFailed() || row == column)
    return call.fail("expected two different dimensions");
  if (offset < 0)
    std::swap(row, column);
  offset = std::abs(offset);

  // Both dimensions bound the loop that they share, so they have to be alike.
  TensorBuilder::Slice square = builder.getWholeSlice(input->value);
  Scalar length = clamp(sizes[column] - offset, 0, sizes[row]);
  square.sizes[row] = square.sizes[column] = length;
  square.offsets[column] = min(sizes[column], offset);
  input = addSlice(call, input, square).alias;

  LoopExprs indices(rank);
  Dims strides;
  for (int64_t dim = 0; dim < rank; ++dim) {
    if (dim == row || dim == column)
      continue;
    indices[dim] = builder.getAffineDimExpr(shape.size());
    shape.push_back(sizes[dim]);
    strides.push_back(input->strides[dim]);
  }
  indices[row] = indices[column] = builder.getAffineDimExpr(shape.size());
  shape.push_back(length);
  strides.push_back(input->strides[row] + input->strides[column]);
  return addRearrangement(call, input, indices, shape, strides);
}

void sonde::trace_to_linalg::addViewLowerings(Lowerings &lowerings) {
  lowerings.addToBoth("reshape", lowerReshape);
  lowerings.addToBoth("view", lowerReshape);
  lowerings.correct("diagonal", lowerDiagonal);
  lowerings.prims["broadcast_in_dim"] = lowerBroadcastInDim;
  lowerings.prims["slice"] = lowerSlice;
  lowerings.prims["squeeze"] = lowerSqueeze;
  lowerings.prims["transpose"] = lowerings.torch["permute"] = lowerPermute;
  lowerings.prims["unfold"] = lowerUnfold;
  lowerings.torch["narrow"] = lowerNarrow;
  for (StringRef name : {"swapaxes", "swapdims", "transpose"})
    lowerings.torch[name] = lowerSwapDims;
}
