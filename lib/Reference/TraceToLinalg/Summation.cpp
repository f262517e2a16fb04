//===- Summation.cpp - Sums floats in the order of PyTorch ----------------===//
//
// The rounding of a sum decides whether `E[x^2] - E[x]^2` is negative, and so
// where a NaN appears. This follows the order of PyTorch's kernel for x86 on
// one thread, and leaves nothing for a compiler to reorder.
//
//===----------------------------------------------------------------------===//

#include "Reference/TraceToLinalg/Lowerings.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

static constexpr int64_t kVectorBits = 256;
/// How many partial sums are kept side by side, and how many above each other.
static constexpr int64_t kInterleaved = 4, kLevels = 4;

/// Returns the part of `tensor` from `begin` to `end` along `dim`.
static Value slice(TensorBuilder &builder, Value tensor, int64_t dim,
                   Scalar begin, Scalar end) {
  TensorBuilder::Slice part = builder.getWholeSlice(tensor);
  if (begin.getStatic() == 0 && eq(end, part.sizes[dim]).getStatic() == 1)
    return tensor;
  part.offsets[dim] = begin;
  part.sizes[dim] = end - begin;
  return builder.extractSlice(tensor, part);
}

namespace {
/// Each function takes terms of the shape [outer, count, inner], and gives sums
/// of the shape [outer, inner].
class Summer {
public:
  Summer(TensorBuilder &builder, Type type)
      : builder(builder), type(type),
        numLanes(kVectorBits / type.getIntOrFloatBitWidth()) {}

  Value sum(Value terms);

private:
  Value getZeros(Value terms);
  Value addInTurn(Value sums, Value terms);
  Value sumInLevels(Value terms);
  Value sumInterleaved(Value terms);
  Value sumInLanes(Value terms);
  /// Splits `terms` into rows of `width` terms, and those that are left over.
  std::pair<Value, Value> splitIntoRows(Value terms, int64_t width);

  TensorBuilder &builder;
  Type type;
  int64_t numLanes;
};
} // namespace

Value Summer::getZeros(Value terms) {
  Shape shape = builder.getShape(terms);
  return builder.full({shape[0], shape[2]}, Scalar::get(builder, type, 0));
}

Value Summer::addInTurn(Value sums, Value terms) {
  LoopExprs loops = builder.getLoops(3);
  return builder.loopOver(
      3, Access{terms, loops}, Access{sums, {loops[0], loops[2]}},
      [&](ArrayRef<Scalar> x) { return Scalars{x[1] + x[0].to(type)}; })[0];
}

/// A level is added to the one above, and cleared, whenever it has taken
/// 2^power terms. So only numbers of like size meet.
Value Summer::sumInLevels(Value terms) {
  Scalar count = builder.getShape(terms)[1];
  Scalar power = count.like(4);
  for (int64_t more = 5; more * kLevels < 48; ++more)
    power = select(count > count.likeInt(int64_t{1} << (more * kLevels - 1)),
                   count.likeInt(more), power);
  auto getPeriod = [&](int64_t level) { return 1 << (power * level); };
  int64_t numLevels = 1;
  while (numLevels < kLevels && (count > getPeriod(numLevels)).getStatic() != 0)
    ++numLevels;
  if (numLevels == 1)
    return addInTurn(getZeros(terms), terms);

  LoopExprs loops = builder.getLoops(3);
  SmallVector<Access> levels;
  for (int64_t level = 0; level < numLevels; ++level)
    levels.push_back({getZeros(terms), {loops[0], loops[2]}});
  auto step = [&](ArrayRef<Scalar> x) {
    Scalars sums(x.drop_front());
    sums[0] = sums[0] + x[0].to(type);
    Scalar numTaken = builder.getLoopIndex(1) + 1;
    for (int64_t level = 1; level < numLevels; ++level) {
      Scalar isFull = eq(numTaken & (getPeriod(level) - 1), 0);
      sums[level] = select(isFull, sums[level] + sums[level - 1], sums[level]);
      sums[level - 1] = select(isFull, 0, sums[level - 1]);
    }
    return sums;
  };
  return builder.map(builder.loopOver(3, Access{terms, loops}, levels, step),
                     type, [](ArrayRef<Scalar> sums) {
                       Scalar total = sums[0];
                       for (Scalar above : sums.drop_front())
                         total = total + above;
                       return total;
                     });
}

std::pair<Value, Value> Summer::splitIntoRows(Value terms, int64_t width) {
  Shape shape = builder.getShape(terms);
  Scalar numRows = shape[1] / width, end = numRows * width;
  Value rows = slice(builder, terms, 1, builder.getSize(0), end);
  return {builder.reshape(rows, {shape[0], numRows, shape[2] * width}),
          slice(builder, terms, 1, end, shape[1])};
}

Value Summer::sumInterleaved(Value terms) {
  Shape shape = builder.getShape(terms);
  if ((shape[1] <= kInterleaved).getStatic() == 1)
    return addInTurn(getZeros(terms), terms);
  auto [rows, rest] = splitIntoRows(terms, kInterleaved);
  Scalar width = builder.getSize(kInterleaved), one = builder.getSize(1);
  Value parts = builder.reshape(sumInLevels(rows), {shape[0], width, shape[2]});
  if ((shape[1] % width).getStatic() == 0)
    return addInTurn(getZeros(terms), parts);
  Value first = slice(builder, parts, 1, builder.getSize(0), one);
  Value sums = addInTurn(addInTurn(getZeros(terms), first), rest);
  return addInTurn(sums, slice(builder, parts, 1, one, width));
}

/// Takes terms that lie side by side, so with an inner size of 1.
Value Summer::sumInLanes(Value terms) {
  Shape shape = builder.getShape(terms);
  if ((shape[1] < numLanes).getStatic() == 1)
    return sumInterleaved(terms);
  auto [vectors, rest] = splitIntoRows(terms, numLanes);
  Value lanes = builder.reshape(
      sumInterleaved(vectors), {shape[0], builder.getSize(numLanes), shape[2]});
  return addInTurn(addInTurn(getZeros(terms), rest), lanes);
}

Value Summer::sum(Value terms) {
  Scalar inner = builder.getShape(terms)[2];
  std::optional<int64_t> known = inner.getStatic();
  if (known == 1)
    return sumInLanes(terms);
  // Columns are taken in blocks. Those left over are summed one by one.
  int64_t block = known < numLanes ? kInterleaved : kInterleaved * numLanes;
  if (!known || *known % block == 0)
    return sumInLevels(terms);
  if (*known < block)
    return sumInterleaved(terms);
  Scalar end = builder.getSize(*known / block * block);
  return builder.concat(
      {sumInLevels(slice(builder, terms, 2, builder.getSize(0), end)),
       sumInterleaved(slice(builder, terms, 2, end, inner))},
      1);
}

/// Returns `tensor`, whose dimensions are named `from`, in the order `to`.
static Value reorder(TensorBuilder &builder, Value tensor, const Dims &from,
                     const Dims &to) {
  if (from == to)
    return tensor;
  Shape sizes = builder.getShape(tensor), shape = sizes;
  LoopExprs indices;
  for (auto [name, size] : llvm::zip_equal(from, sizes)) {
    int64_t loop = llvm::find(to, name) - to.begin();
    indices.push_back(builder.getAffineDimExpr(loop));
    shape[loop] = size;
  }
  return builder.rearrange({tensor, indices}, shape);
}

Value sonde::trace_to_linalg::sumAsPyTorch(TensorBuilder &builder,
                                           const Alias &input,
                                           ArrayRef<int64_t> dims) {
  auto isReduced = [&](int64_t dim) { return llvm::is_contained(dims, dim); };
  auto logical = llvm::to_vector<4>(llvm::seq(getRank(input.value)));
  Dims inMemory = logical;
  if (!llvm::is_contained(input.strides, 0))
    llvm::stable_sort(inMemory, [&](int64_t lhs, int64_t rhs) {
      return input.strides[lhs] > input.strides[rhs];
    });
  Value sums = reorder(builder, input.value, logical, inMemory);
  Summer summer(builder, getComputeType(getDType(sums)));

  // Each run of reduced dimensions is one sum, and the innermost is first.
  Shape shape = builder.getShape(sums);
  for (size_t end = shape.size(); end > 0; --end) {
    if (!isReduced(inMemory[end - 1]))
      continue;
    size_t begin = end - 1;
    while (begin > 0 && isReduced(inMemory[begin - 1]))
      --begin;
    ArrayRef<Scalar> sizes = shape;
    sums = summer.sum(builder.reshape(
        sums, {builder.countElements(sizes.take_front(begin)),
               builder.countElements(sizes.slice(begin, end - begin)),
               builder.countElements(sizes.drop_front(end))}));
    shape.erase(shape.begin() + begin, shape.begin() + end);
    end = begin + 1;
  }
  llvm::erase_if(logical, isReduced);
  llvm::erase_if(inMemory, isReduced);
  return reorder(builder, builder.reshape(sums, shape), inMemory, logical);
}
