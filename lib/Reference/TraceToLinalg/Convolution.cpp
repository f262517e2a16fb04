//===- Convolution.cpp - Lowers convolutions ------------------------------===//
//
// The input's windows are copied into a matrix, which is multiplied by the
// weights. That takes memory, but any rank then runs at a matmul's speed.
//
//===----------------------------------------------------------------------===//

#include "Reference/TraceToLinalg/Lowerings.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

namespace {
/// The input is [batch, channel, spatial...], and the weight is
/// [group, output channel, input channel, spatial...].
struct Convolution {
  Value input, weight;
  Dims strides, dilations;
};
} // namespace

/// Returns the windows as [batch, channel, kernel..., output position...].
static Value copyWindows(TensorBuilder &builder, const Convolution &conv) {
  Shape sizes = builder.getShape(conv.input);
  Shape kernel(ArrayRef(builder.getShape(conv.weight)).drop_front(3));
  Shape shape = {sizes[0], sizes[1]};
  llvm::append_range(shape, kernel);
  LoopExprs indices = builder.getLoops(2);
  for (auto [dim, size, stride, dilation] :
       llvm::enumerate(kernel, conv.strides, conv.dilations)) {
    Scalar slack = sizes[2 + dim] - (size - 1) * dilation - 1;
    builder.require(slack >= 0, "the kernel is larger than the padded input");
    indices.push_back(builder.getAffineDimExpr(2 + dim) * dilation +
                      builder.getAffineDimExpr(shape.size()) * stride);
    shape.push_back(slack / stride + 1);
  }
  return builder.map(Access{conv.input, indices}, shape,
                     getComputeType(getDType(conv.input)),
                     [](ArrayRef<Scalar> x) { return x[0]; });
}

static Value convolve(TensorBuilder &builder, const Convolution &conv,
                      Value bias) {
  Value windows = copyWindows(builder, conv);
  Shape weights = builder.getShape(conv.weight);
  Shape sizes = builder.getShape(windows);
  ArrayRef<Scalar> positions = ArrayRef(sizes).take_back(conv.strides.size());
  Scalar batch = sizes[0], groups = weights[0], channels = weights[1];
  Scalar depth = builder.countElements(ArrayRef(weights).drop_front(2));
  Scalar area = builder.countElements(positions);
  builder.require(eq(sizes[1], groups * weights[2]),
                  "the input and the weights differ in their channels");

  enum Loop : uint8_t { Batch, Group, Channel, Position, Inner, NumLoops };
  LoopExprs loops = builder.getLoops(NumLoops);
  Shape flat = {batch, groups, channels, area};
  Type dtype = getDType(windows);
  Value initial =
      bias ? builder.map(Access{builder.reshape(bias, {groups, channels}),
                                {loops[Group], loops[Channel]}},
                         flat, dtype, [](ArrayRef<Scalar> x) { return x[0]; })
           : builder.full(flat, Scalar::get(builder, dtype, 0));
  Value result =
      contract(builder, NumLoops,
               {builder.reshape(conv.weight, {groups, channels, depth}),
                {loops[Group], loops[Channel], loops[Inner]}},
               {builder.reshape(windows, {batch, groups, depth, area}),
                {loops[Batch], loops[Group], loops[Inner], loops[Position]}},
               {initial, builder.getLoops(Inner)});
  Shape shape = {batch, groups * channels};
  llvm::append_range(shape, positions);
  return builder.reshape(result, shape);
}

/// Swaps the weight's channels, and mirrors its kernel.
static Value transposeWeight(TensorBuilder &builder, Value weight) {
  Shape shape = builder.getShape(weight);
  LoopExprs indices = builder.getLoops(shape.size());
  std::swap(shape[1], shape[2]);
  std::swap(indices[1], indices[2]);
  return flip(builder, builder.rearrange({weight, indices}, shape),
              llvm::to_vector(llvm::seq<int64_t>(3, shape.size())));
}

static Object lowerConvolution(const Call &call) {
  TensorBuilder &builder = call.builder;
  Value input = call(0, "input").asTensor();
  Value weight = call(1, "weight").asTensor();
  Value bias = call(2, "bias").isNone() ? nullptr : call(2, "bias").asTensor();
  if (call.hasFailed() || getRank(input) < 3 ||
      getRank(input) != getRank(weight))
    return call.fail("expected an input and weights of one rank, 3 or more");
  int64_t rank = getRank(input) - 2, groups = call(8, "groups").asInt(1);
  Convolution conv{input, weight, call(3, "stride").asInts(rank, 1),
                   call(5, "dilation").asInts(rank, 1)};
  Dims edges = call(4, "padding").asInts(rank, 0);
  Dims extra = call(7, "output_padding").asInts(rank, 0);
  bool isTransposed = call(6, "transposed").asBool();
  if (std::min({groups, *llvm::min_element(conv.strides),
                *llvm::min_element(conv.dilations)}) < 1)
    return call.fail("strides, dilations and groups have to be positive");

  Shape sizes = builder.getShape(weight);
  Scalar zero = builder.getSize(0);
  SmallVector<Padding> paddings(2, {zero, zero, zero});
  for (int64_t dim = 0; dim < rank; ++dim) {
    Scalar edge = builder.getSize(edges[dim]);
    if (!isTransposed) {
      paddings.push_back({edge, edge, zero});
      continue;
    }
    // A transposed convolution is a plain one of the input, spread out.
    edge = (sizes[2 + dim] - 1) * conv.dilations[dim] - edge;
    paddings.push_back(
        {edge, edge + extra[dim],
         builder.getSize(std::exchange(conv.strides[dim], 1) - 1)});
  }
  conv.input =
      pad(builder, input, Scalar::get(builder, getDType(input), 0), paddings);
  sizes[0] = sizes[0] / groups;
  sizes.insert(sizes.begin(), builder.getSize(groups));
  conv.weight = builder.reshape(weight, sizes);
  if (isTransposed)
    conv.weight = transposeWeight(builder, conv.weight);
  return builder.convert(convolve(builder, conv, bias), getDType(input));
}

void sonde::trace_to_linalg::addConvolutionLowerings(Lowerings &lowerings) {
  lowerings.addToBoth("convolution", lowerConvolution);
}
