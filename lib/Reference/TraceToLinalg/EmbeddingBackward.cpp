//===- EmbeddingBackward.cpp - Lowers the gradient of an embedding --------===//

#include "Reference/TraceToLinalg/Lowerings.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;
using Store = TensorBuilder::Store;

static Value checkRows(TensorBuilder &builder, Value indices, Scalar numRows) {
  return builder.map(indices, getDType(indices), [&](ArrayRef<Scalar> x) {
    builder.require((x[0].toIndex() >= 0) & (x[0].toIndex() < numRows),
                    "an index is not one of the embedding's rows");
    return x[0];
  });
}

/// Has each row look at every index. Unlike a scatter, that is one `linalg` op,
/// which any compiler can keep on its device.
static Value sumRowsDensely(TensorBuilder &builder, Value grad, Value indices,
                            Scalar numRows, int64_t paddingRow, Scalar zero) {
  indices = checkRows(builder, indices, numRows);
  // The loops are the row, the axes of the indices, and the column.
  int64_t numLoops = 1 + getRank(grad);
  LoopExprs loops = builder.getLoops(numLoops);
  LoopExprs ofGrad(loops.begin() + 1, loops.end()),
      ofIndex(ofGrad.begin(), ofGrad.end() - 1);
  Value start = builder.full({numRows, builder.getShape(grad).back()}, zero);
  return builder.loopOver(
      numLoops, {{indices, ofIndex}, {grad, ofGrad}},
      {{start, {loops.front(), loops.back()}}},
      [&](ArrayRef<Scalar> x) -> Scalars {
        Scalar row = x[0].toIndex();
        return {x[2] +
                select(eq(row, builder.getLoopIndex(0)) & ne(row, paddingRow),
                       x[1].to(zero.getType()), 0)};
      })[0];
}

/// Returns for each of `keys` the last place of `rows` that holds it, or -1. If
/// `isEarlier`, only the places before the key's own count.
static Value findLastPlaces(TensorBuilder &builder, Value keys, Value rows,
                            bool isEarlier) {
  LoopExprs loops = builder.getLoops(2);
  Scalar nowhere = Scalar::get(builder, builder.getI64Type(), -1);
  return builder.loopOver(
      2, {{keys, {loops[0]}}, {rows, {loops[1]}}},
      {{builder.full(builder.getShape(keys), nowhere), {loops[0]}}},
      [&](ArrayRef<Scalar> x) -> Scalars {
        Scalar place = builder.getLoopIndex(1), matches = eq(x[0], x[1]);
        if (isEarlier)
          matches = matches & (place < builder.getLoopIndex(0));
        return {
            max(x[2], select(matches, place.to(nowhere.getType()), nowhere))};
      })[0];
}

/// The places of one row form a list. Each round doubles how many of its terms
/// a place has summed, so there is no loop over elements.
static Value sumRowsByDoubling(TensorBuilder &builder, Value grad,
                               Value indices, Scalar numRows,
                               int64_t paddingRow, Scalar zero) {
  Type i64 = builder.getI64Type();
  Scalar count = builder.countElements(builder.getShape(indices));
  Scalar width = builder.getShape(grad).back();
  Value rows = builder.convert(
      builder.reshape(checkRows(builder, indices, numRows), count), i64);
  Value sums =
      builder.convert(builder.reshape(grad, {count, width}), zero.getType());
  auto getSum = [&](Scalar place, Scalar column) {
    Scalar sum =
        builder.extract(sums, {max(place, place.like(0)).toIndex(), column});
    return select(place < 0, zero, sum);
  };

  Value earlier = findLastPlaces(builder, rows, rows, /*isEarlier=*/true);
  for (int64_t reach = 1; reach < *count.getStatic(); reach *= 2) {
    sums = builder.generate({count, width}, zero.getType(), [&](Index index) {
      return builder.extract(sums, index) +
             getSum(builder.extract(earlier, index[0]), index[1]);
    });
    earlier = builder.generate(count, i64, [&](Index index) {
      Scalar place = builder.extract(earlier, index);
      return select(
          place < 0, place,
          builder.extract(earlier, max(place, place.like(0)).toIndex()));
    });
  }
  Value everyRow = builder.generate(
      numRows, i64, [&](Index index) { return index[0].to(i64); });
  Value last = findLastPlaces(builder, everyRow, rows, /*isEarlier=*/false);
  return builder.generate({numRows, width}, zero.getType(), [&](Index index) {
    return select(eq(index[0], paddingRow), zero,
                  getSum(builder.extract(last, index[0]), index[1]));
  });
}

static Object lowerEmbeddingBackward(const Call &call) {
  TensorBuilder &builder = call.builder;
  Value grad = call(0, "grad").asTensor();
  Value indices = asIndices(call, call(1, "indices"));
  Scalar numRows = call(2, "num_weights").asNumber().toIndex();
  int64_t paddingRow = call(3, "padding_idx").asInt(-1);
  if (call.hasFailed() || getRank(grad) != getRank(indices) + 1)
    return call.fail("expected one row of 'grad' for each index");

  Scalar zero = Scalar::get(builder, getComputeType(getDType(grad)), 0);
  Value counts;
  if (call(4, "scale_grad_by_freq").asBool())
    counts =
        scatter(builder, builder.full(numRows, zero), builder.getShape(indices),
                /*accumulates=*/true, [&](Index index) {
                  return Store{{builder.extract(indices, index).toIndex()},
                               zero.like(1)};
                });
  Shape steps = builder.getShape(grad);
  std::optional<int64_t> cost =
      (builder.countElements(steps) * numRows).getStatic();
  if (!counts && cost && *cost <= builder.denseLimit)
    return builder.convert(
        sumRowsDensely(builder, grad, indices, numRows, paddingRow, zero),
        getDType(grad));
  if (!counts && cost && builder.avoidsLoops)
    return builder.convert(
        sumRowsByDoubling(builder, grad, indices, numRows, paddingRow, zero),
        getDType(grad));
  Value sums = scatter(
      builder, builder.full({numRows, steps.back()}, zero), steps,
      /*accumulates=*/true, [&](Index index) {
        Scalar row = builder.extract(indices, index.drop_back()).toIndex();
        Scalar term = builder.extract(grad, index).to(zero.getType());
        if (counts)
          term = term / builder.extract(counts, row);
        return Store{{row, index.back()}, select(eq(row, paddingRow), 0, term)};
      });
  return builder.convert(sums, getDType(grad));
}

void sonde::trace_to_linalg::addEmbeddingBackwardLowering(
    Lowerings &lowerings) {
  lowerings.addToBoth("embedding_backward", lowerEmbeddingBackward);
}
