//===- Indexing.cpp - Lowers gathers, scatters and embeddings -------------===//
//
// An index that comes from data is checked where it is used, by the pipelines:
// a check before the op would be a host sync on a device.
//
//===----------------------------------------------------------------------===//

#include "Reference/TraceToLinalg/Lowerings.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;
using Store = TensorBuilder::Store;

Value sonde::trace_to_linalg::asIndices(const Call &call, Argument argument) {
  Value indices = argument.asTensor();
  if (indices &&
      (!getDType(indices).isInteger() || getDType(indices).isInteger(1)))
    call.builder.fail("expected the indices to be integers");
  return indices;
}

static Value atLeastVector(TensorBuilder &builder, Value tensor) {
  return getRank(tensor) > 0 ? tensor
                             : builder.reshape(tensor, builder.getSize(1));
}

static Scalars replaceAt(Index index, int64_t dim, Scalar position) {
  Scalars result(index);
  result[dim] = position.toIndex();
  return result;
}

Value sonde::trace_to_linalg::gather(TensorBuilder &builder, Value tensor,
                                     Value indices, int64_t dim) {
  return builder.generate(
      builder.getShape(indices), getDType(tensor), [&](Index index) {
        return builder.extract(
            tensor, replaceAt(index, dim, builder.extract(indices, index)));
      });
}

/// Checks that `indices` reach no further than `tensor`, but along `dim`.
static void requireWithin(TensorBuilder &builder, Value indices, Value tensor,
                          int64_t dim) {
  if (getRank(indices) != getRank(tensor))
    return builder.fail("the tensors differ in rank");
  for (auto [axis, reach, size] :
       llvm::enumerate(builder.getShape(indices), builder.getShape(tensor)))
    if (static_cast<int64_t>(axis) != dim)
      builder.require(reach <= size, "the indices are larger than a tensor");
}

static Object lowerGather(const Call &call) {
  TensorBuilder &builder = call.builder;
  Value input = call(0, "a").asTensor();
  Value indices = asIndices(call, call(1, "index"));
  if (call.hasFailed())
    return {};
  int64_t dim = call(2, "dim").asDim(getRank(input));
  Shape shape = builder.getShape(indices);
  input = atLeastVector(builder, input);
  indices = atLeastVector(builder, indices);
  requireWithin(builder, indices, input, dim);
  if (call.hasFailed())
    return {};
  return builder.reshape(gather(builder, input, indices, dim), shape);
}

/// Returns the slices of `tensor` along `dim` that `indices` pick.
static Value take(TensorBuilder &builder, Value tensor, Value indices,
                  int64_t dim) {
  Shape shape = builder.getShape(tensor), picks = builder.getShape(indices);
  shape.insert(shape.erase(shape.begin() + dim), picks.begin(), picks.end());
  return builder.generate(shape, getDType(tensor), [&](Index index) {
    Scalars source(index.take_front(dim));
    source.push_back(
        builder.extract(indices, index.slice(dim, picks.size())).toIndex());
    llvm::append_range(source, index.drop_front(dim + picks.size()));
    return builder.extract(tensor, source);
  });
}

static Object lowerTake(const Call &call) {
  TensorBuilder &builder = call.builder;
  Value input = call(0, "a").asTensor();
  Value indices = asIndices(call, call(1, "index"));
  if (call.hasFailed())
    return {};
  return take(builder, atLeastVector(builder, input),
              atLeastVector(builder, indices),
              call(2, "dim").asDim(getRank(input)));
}

static Object lowerEmbedding(const Call &call) {
  Value indices = asIndices(call, call(0, "input"));
  Value weight = call(1, "weight").asTensor();
  if (!call(3, "max_norm").isNone())
    return call.fail(
        "'max_norm', which rescales the weights, is not supported");
  if (call.hasFailed())
    return {};
  return take(call.builder, atLeastVector(call.builder, weight), indices, 0);
}

/// `picksSlices` tells `index_add`, with one index a slice, from `scatter`.
static Lowering scatterAlong(bool picksSlices, bool accumulates) {
  return [=](const Call &call) -> Object {
    TensorBuilder &builder = call.builder;
    Value input = call(0, "a").asTensor();
    Value indices = asIndices(call, call(1, "index"));
    if (call.hasFailed())
      return {};
    int64_t dim = call(3, "dim").asDim(getRank(input));
    Shape shape = builder.getShape(input);
    input = atLeastVector(builder, input);
    indices = atLeastVector(builder, indices);
    Argument values = call(2, "value");
    Value source = atLeastVector(
        builder, values.isTensor()
                     ? values.asTensor()
                     : builder.full(builder.getShape(indices),
                                    values.asScalar(getDType(input))));
    Value extent = picksSlices ? source : indices;
    requireWithin(builder, extent, input, dim);
    requireWithin(builder, extent, source, -1);
    builder.require((builder.getShape(input)[dim] > 0) |
                        eq(builder.countElements(builder.getShape(indices)), 0),
                    "an index is outside the empty tensor");
    if (picksSlices && (!values.asTensor() || getRank(indices) != 1))
      return call.fail("expected the indices to be a vector");
    if (call.hasFailed())
      return {};

    Value result =
        scatter(builder, input, builder.getShape(extent), accumulates,
                [&](Index index) {
                  Scalar position = builder.extract(
                      indices, picksSlices ? index.slice(dim, 1) : index);
                  return Store{replaceAt(index, dim, position),
                               builder.extract(source, index)};
                });
    return builder.reshape(result, shape);
  };
}

void sonde::trace_to_linalg::addIndexingLowerings(Lowerings &lowerings) {
  lowerings.addToBoth("embedding", lowerEmbedding);
  lowerings.prims["gather"] = lowerings.prims["take_along_axis"] = lowerGather;
  lowerings.prims["index_add"] =
      scatterAlong(/*picksSlices=*/true, /*accumulates=*/true);
  lowerings.prims["index_copy"] =
      scatterAlong(/*picksSlices=*/true, /*accumulates=*/false);
  lowerings.prims["scatter"] =
      scatterAlong(/*picksSlices=*/false, /*accumulates=*/false);
  lowerings.prims["scatter_add"] =
      scatterAlong(/*picksSlices=*/false, /*accumulates=*/true);
  lowerings.prims["take"] = lowerTake;
}
