//===- Sorting.cpp - Lowers sort and top-k --------------------------------===//

#include "Reference/TraceToLinalg/Lowerings.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

/// NaN is the greatest number, as in PyTorch.
static Scalar isLess(Scalar x, Scalar y) {
  return (x < y) | (isNan(y) & ~isNan(x));
}

/// A bitonic network. Each of its O(log^2 n) rounds is one parallel op, and as
/// every comparison puts the lesser element first, n can be any length.
Value sonde::trace_to_linalg::argsort(TensorBuilder &builder, Value tensor,
                                      int64_t dim, bool isDescending) {
  Shape shape = builder.getShape(tensor);
  Type i64 = builder.getI64Type();
  auto compareAndSwap = [&](Value order, Scalar partnerMask) {
    return builder.generate(shape, i64, [&](Index index) {
      auto read = [&](Value source, Scalar position) {
        Scalars at(index);
        at[dim] = position.toIndex();
        return builder.extract(source, at);
      };
      Scalar partner = index[dim] ^ partnerMask;
      partner = select(partner < shape[dim], partner, index[dim]);
      Scalar ours = read(order, index[dim]), theirs = read(order, partner);
      Scalar x = read(tensor, ours), y = read(tensor, theirs);
      if (isDescending)
        std::swap(x, y);
      Scalar comesFirst = isLess(x, y) | (~isLess(y, x) & (ours < theirs));
      return select(eq(comesFirst, index[dim] < partner), ours, theirs);
    });
  };

  Scalar lastIndex = max(shape[dim] - 1, 0).to(i64);
  Scalar numLevels =
      (64 - lastIndex.apply<math::CountLeadingZerosOp>()).toIndex();
  Scalar order(builder, builder.generate(shape, i64, [&](Index index) {
    return index[dim];
  }));
  return repeat(
             numLevels, order,
             [&](Scalar level, ArrayRef<Scalar> merged) {
               return repeat(
                   level + 1, merged,
                   [&](Scalar round, ArrayRef<Scalar> state) {
                     Scalar mask = select(eq(round, 0), (2 << level) - 1,
                                          1 << (level - round));
                     return Scalars{
                         {builder, compareAndSwap(state[0].getValue(), mask)}};
                   });
             })[0]
      .getValue();
}

/// Returns the first `count` values and their indices, or all if that is null.
static Object sort(const Call &call, Argument which, bool isDescending,
                   Scalar count = {}) {
  TensorBuilder &builder = call.builder;
  Value input = call(0, "input").asTensor();
  if (!input || isa<ComplexType>(getDType(input)))
    return call.fail("it cannot take complex numbers");
  int64_t dim = which.asDim(getRank(input), -1);
  if (getRank(input) == 0)
    return call.makeTuple(
        {input,
         builder.full({}, Scalar::getInt(builder, builder.getI64Type(), 0))});

  Value order = argsort(builder, input, dim, isDescending);
  TensorBuilder::Slice first = builder.getWholeSlice(input);
  if (count) {
    builder.require((count >= 0) & (count <= first.sizes[dim]),
                    "'k' is out of range");
    first.sizes[dim] = count;
    order = builder.extractSlice(order, first);
  }
  return call.makeTuple({gather(builder, input, order, dim), order});
}

static Object lowerSort(const Call &call) {
  return sort(call, call(1, "dim"), call(2, "descending").asBool());
}

void sonde::trace_to_linalg::addSortingLowerings(Lowerings &lowerings) {
  lowerings.addToBoth("sort", lowerSort);
  lowerings.addToBoth("topk", [](const Call &call) {
    return sort(call, call(2, "dim"), call(3, "largest").asBool(true),
                call(1, "k").asNumber().toIndex());
  });
  lowerings.torch["argsort"] = [](const Call &call) {
    Object sorted = lowerSort(call);
    return sorted ? sorted.elements[1] : sorted;
  };
}
