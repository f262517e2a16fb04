//===- Summary.cpp - Reduces a value to a row of numbers ------------------===//
//
// A first pass finds the counts, the range and a centre near the mean. A second
// sums the distances from that centre, and their squares. One pass would lose
// the deviation where the mean is far larger.
//
//===----------------------------------------------------------------------===//

#include "Conversion/DebugToLinalg/Summary.h"
#include "Conversion/DebugToLinalg/Element.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <map>

using namespace mlir;
using namespace sonde;
using namespace sonde::debug_to_linalg;
using namespace sonde::table;
using arith::AtomicRMWKind;

RankedTensorType debug_to_linalg::getSummarizedType(Type type) {
  Type element = getElementTypeOrSelf(type);
  auto complex = dyn_cast<ComplexType>(element);
  bool isNumber = complex ? isa<FloatType>(complex.getElementType())
                          : element.isIntOrIndexOrFloat();
  auto shaped = dyn_cast<ShapedType>(type);
  auto vector = dyn_cast<VectorType>(type);
  if (!isNumber || (shaped && !shaped.hasRank()) ||
      (vector && vector.isScalable()) ||
      (shaped && !isa<RankedTensorType, MemRefType, VectorType>(type)))
    return nullptr;
  return RankedTensorType::get(shaped ? shaped.getShape() : ArrayRef<int64_t>(),
                               element);
}

static Value toTensor(ImplicitLocOpBuilder &builder, Value value) {
  if (isa<TensorType>(value.getType()))
    return value;
  RankedTensorType type = getSummarizedType(value.getType());
  if (isa<MemRefType>(value.getType()))
    return bufferization::ToTensorOp::create(builder, type, value,
                                             /*restrict=*/true,
                                             /*writable=*/false);
  if (!isa<VectorType>(value.getType()))
    return tensor::FromElementsOp::create(builder, type, value);
  SmallVector<Value> origin(type.getRank(),
                            arith::ConstantIndexOp::create(builder, 0));
  return vector::TransferWriteOp::create(
             builder, value,
             tensor::EmptyOp::create(builder, type, ValueRange()), origin)
      .getResult();
}

namespace {
/// One of the numbers that the elements are reduced to.
struct Accumulator {
  Field field;
  Type type;
  AtomicRMWKind kind;
};

/// By field, tensors of rank 0 or, inside a body, the numbers in them.
using Totals = std::map<Field, Value>;

/// How the second pass measures the finite elements. All of these are reals.
struct Ruler {
  Ruler(ScalarBuilder &b, Totals &totals, Value numElements);

  /// Returns a number from -1 to 1. Halving first avoids an overflow.
  Value measure(ScalarBuilder &b, Value number) const {
    Value half = b.real(0.5);
    return b.divide(
        b.subtract(b.multiply(number, half), b.multiply(centre, half)),
        halfRange);
  }

  /// These two are never 0.
  Value numFinite, halfRange;
  Value centre;
  /// What counts as 1 in the sums, which it keeps within an `i64`.
  Value unit;
};

class SummaryBuilder {
public:
  SummaryBuilder(ImplicitLocOpBuilder &builder, Value tensor);

  Value buildCell(ScalarBuilder &b, Value column, ValueRange arguments) const;
  SmallVector<Value> getTotals() const {
    return llvm::to_vector(llvm::make_second_range(totals));
  }

private:
  using TermBuilder = function_ref<SmallVector<Value>(
      ScalarBuilder &, const Element &, Totals &known)>;

  void reduce(ArrayRef<Accumulator> accumulators, TermBuilder buildTerms);
  void countElements();
  void sumDistances();
  Value getTerm(ScalarBuilder &b, const Accumulator &to, const Element &element,
                Value offset) const;
  Value putMoments(ScalarBuilder &b, Value cell, Value column,
                   Totals &known) const;
  Totals bind(ValueRange arguments) const;
  Value getSize(ScalarBuilder &b, size_t dim) const {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes[dim]);
  }
  Value getNumElements(ScalarBuilder &b) const;

  ImplicitLocOpBuilder &builder;
  Value tensor;
  RankedTensorType type;
  SmallVector<OpFoldResult> sizes;
  Totals totals;
};
} // namespace

Ruler::Ruler(ScalarBuilder &b, Totals &totals, Value numElements) {
  Value count = numElements;
  for (Field special : {Nans, Infinities})
    if (totals.count(special))
      count = arith::SubIOp::create(b, count, b.toCount(totals[special]));
  Value one = b.real(1), zero = b.real(0), half = b.real(0.5);
  Value hasNone = b.isZero(b.toReal(count));
  Value min = b.select(hasNone, zero, b.toReal(totals[Min]));
  Value max = b.select(hasNone, zero, b.toReal(totals[Max]));
  Value all = b.max(b.toReal(numElements), one);

  numFinite = b.max(b.toReal(count), one);
  centre = b.multiply(totals[Mean], b.divide(all, numFinite));
  centre = b.min(b.max(centre, min), max);
  halfRange = b.subtract(b.multiply(max, half), b.multiply(min, half));
  halfRange = b.select(b.isZero(halfRange), one, halfRange);
  unit = b.divide(b.real(0x1p61), all);
}

SummaryBuilder::SummaryBuilder(ImplicitLocOpBuilder &builder, Value tensor)
    : builder(builder), tensor(tensor),
      type(cast<RankedTensorType>(tensor.getType())),
      sizes(tensor::getMixedSizes(builder, builder.getLoc(), tensor)) {
  countElements();
  if (!type.hasStaticShape() || type.getNumElements() > 1)
    sumDistances();
}

Value SummaryBuilder::getNumElements(ScalarBuilder &b) const {
  Value count = b.index(1);
  for (size_t dim = 0; dim < sizes.size(); ++dim)
    count = b.createOrFold<arith::MulIOp>(count, getSize(b, dim));
  return b.toCount(count);
}

Totals SummaryBuilder::bind(ValueRange arguments) const {
  Totals known;
  for (auto [total, argument] : llvm::zip(totals, arguments))
    known[total.first] = argument;
  return known;
}

/// Adds to `totals`. The terms may depend on the totals that there are.
void SummaryBuilder::reduce(ArrayRef<Accumulator> accumulators,
                            TermBuilder buildTerms) {
  SmallVector<Value> inputs = {tensor}, starts;
  llvm::append_range(inputs, getTotals());
  for (const Accumulator &accumulator : accumulators) {
    Value neutral = arith::getIdentityValue(accumulator.kind, accumulator.type,
                                            builder, builder.getLoc());
    Value empty =
        tensor::EmptyOp::create(builder, ArrayRef<int64_t>(), accumulator.type);
    starts.push_back(linalg::FillOp::create(builder, neutral, empty).result());
  }
  unsigned rank = sizes.size();
  SmallVector<AffineMap> maps(inputs.size() + starts.size(),
                              AffineMap::get(rank, 0, builder.getContext()));
  maps[0] = builder.getMultiDimIdentityMap(rank);

  auto buildBody = [&](OpBuilder &nested, Location loc, ValueRange arguments) {
    ScalarBuilder b(loc, nested);
    Totals known = bind(arguments.drop_front());
    SmallVector<Value> terms = buildTerms(b, Element(b, arguments[0]), known);
    SmallVector<Value> next;
    for (auto [to, total, term] : llvm::zip_equal(
             accumulators, arguments.take_back(starts.size()), terms))
      next.push_back(arith::getReductionOp(to.kind, b, loc, total, term));
    linalg::YieldOp::create(b, next);
  };
  auto op = linalg::GenericOp::create(
      builder, ValueRange(starts).getTypes(), inputs, starts, maps,
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::reduction),
      buildBody);
  for (auto [to, result] : llvm::zip_equal(accumulators, op.getResults()))
    totals[to.field] = result;
}

/// Returns what `element`, at the row-major `offset`, gives to `to`.
Value SummaryBuilder::getTerm(ScalarBuilder &b, const Accumulator &to,
                              const Element &element, Value offset) const {
  auto count = [&](Value condition) {
    return arith::ExtUIOp::create(b, to.type, condition);
  };
  auto getOffset = [&] {
    return arith::IndexCastOp::create(b, to.type, offset);
  };
  auto getNeutral = [&] {
    return arith::getIdentityValue(to.kind, to.type, b, b.getLoc());
  };
  // It is not linear, so that moved elements and flipped signs show.
  auto stir = [&](Value word) -> Value {
    word = arith::MulIOp::create(b, word, b.integer(to.type, 0x2c1b3c6d));
    return arith::XOrIOp::create(
        b, word, arith::ShRUIOp::create(b, word, b.integer(to.type, 15)));
  };

  switch (to.field) {
  case Nans:
    return count(element.isNan);
  case Infinities:
    return count(element.isInfinite);
  case Zeros:
    return count(b.isZero(element.magnitude));
  case NanOffset:
    return b.select(element.isNan, getOffset(), getNeutral());
  case InfinityOffset:
    return b.select(element.isInfinite, getOffset(), getNeutral());
  case Checksum:
    return stir(arith::AddIOp::create(b, stir(element.word), getOffset()));
  case Mean: {
    Value share = b.divide(b.real(1), b.toReal(getNumElements(b)));
    return b.select(element.isSpecial, getNeutral(),
                    b.multiply(b.toReal(element.magnitude), share));
  }
  default:
    return b.select(element.isSpecial, getNeutral(), element.magnitude);
  }
}

/// The first pass. Its mean is rough, and takes special elements for zeros.
void SummaryBuilder::countElements() {
  // Accelerators count faster in 32 bits.
  bool isSmall = type.hasStaticShape() && type.getNumElements() < INT32_MAX;
  Type count = builder.getIntegerType(isSmall ? 32 : 64);
  Type real = Element::getMagnitudeType(type.getElementType());
  SmallVector<Accumulator> accumulators = {
      {Zeros, count, AtomicRMWKind::addi},
      {Min, real, AtomicRMWKind::minimumf},
      {Max, real, AtomicRMWKind::maximumf},
      {Mean, builder.getF64Type(), AtomicRMWKind::addf},
      {Checksum, builder.getI32Type(), AtomicRMWKind::addi}};
  if (!type.getElementType().isIntOrIndex())
    accumulators.append({{Nans, count, AtomicRMWKind::addi},
                         {Infinities, count, AtomicRMWKind::addi},
                         {NanOffset, count, AtomicRMWKind::mins},
                         {InfinityOffset, count, AtomicRMWKind::mins}});

  reduce(accumulators, [&](ScalarBuilder &b, const Element &element, Totals &) {
    Value offset = b.index(0);
    for (size_t dim = 0; dim < sizes.size(); ++dim)
      offset = arith::AddIOp::create(
          b, arith::MulIOp::create(b, offset, getSize(b, dim)),
          linalg::IndexOp::create(b, dim));
    return llvm::map_to_vector(accumulators, [&](const Accumulator &to) {
      return getTerm(b, to, element, offset);
    });
  });
}

/// The second pass. It sums in fixed point, which loses nothing as the sums
/// grow, even where a compiler narrows every `f64`.
void SummaryBuilder::sumDistances() {
  Type i64 = builder.getI64Type();
  Accumulator accumulators[] = {{Sum, i64, AtomicRMWKind::addi},
                                {Squares, i64, AtomicRMWKind::addi}};
  reduce(accumulators, [&](ScalarBuilder &b, const Element &element,
                           Totals &known) {
    Ruler ruler(b, known, getNumElements(b));
    Value distance = b.select(element.isSpecial, b.real(0),
                              ruler.measure(b, b.toReal(element.magnitude)));
    Value units = b.multiply(distance, ruler.unit);
    Value square = b.add(b.multiply(units, distance), b.real(0.5));
    return SmallVector<Value>{b.toCount(units), b.toCount(square)};
  });
}

Value SummaryBuilder::putMoments(ScalarBuilder &b, Value cell, Value column,
                                 Totals &known) const {
  Ruler ruler(b, known, getNumElements(b));
  auto average = [&](Field sum) {
    return b.divide(b.divide(b.toReal(known[sum]), ruler.unit),
                    ruler.numFinite);
  };
  auto toDistance = [&](Value measured) {
    return b.multiply(b.multiply(measured, b.real(2)), ruler.halfRange);
  };
  Value mean = ruler.centre, deviation = b.real(0);
  if (known.count(Sum)) {
    Value shift = average(Sum);
    Value variance = b.subtract(average(Squares), b.multiply(shift, shift));
    mean = b.add(mean, toDistance(shift));
    deviation = toDistance(math::SqrtOp::create(b, b.max(variance, b.real(0))));
  }
  Value meanSquare =
      b.add(b.multiply(mean, mean), b.multiply(deviation, deviation));
  cell = b.put(cell, column, Mean, mean);
  cell = b.put(cell, column, Deviation, deviation);
  cell = b.put(cell, column, Sum, b.multiply(mean, ruler.numFinite));
  return b.put(cell, column, Squares, b.multiply(meanSquare, ruler.numFinite));
}

Value SummaryBuilder::buildCell(ScalarBuilder &b, Value column,
                                ValueRange arguments) const {
  Totals known = bind(arguments);
  Value cell = putMoments(b, b.real(0), column, known);
  for (Field bound : {Min, Max})
    cell = b.put(cell, column, bound, b.toReal(known[bound]));
  for (Field count : kCounts)
    if (known.count(count))
      cell = b.putCount(cell, column, getColumns(count), known[count]);
  size_t numDynamic = 0;
  for (size_t dim = 0; dim < sizes.size(); ++dim)
    if (type.isDynamicDim(dim))
      cell = b.putCount(cell, column, getSizeColumns(numDynamic++),
                        getSize(b, dim));
  return cell;
}

Value debug_to_linalg::buildSummary(ImplicitLocOpBuilder &builder, Value value,
                                    int64_t numFields) {
  std::optional<SummaryBuilder> summary;
  SmallVector<Value> totals;
  if (value)
    totals = summary.emplace(builder, toTensor(builder, value)).getTotals();

  auto buildBody = [&](OpBuilder &nested, Location loc, ValueRange arguments) {
    ScalarBuilder b(loc, nested);
    Value column = linalg::IndexOp::create(b, 1);
    linalg::YieldOp::create(
        b, summary ? summary->buildCell(b, column, arguments) : b.real(0));
  };
  SmallVector<AffineMap> maps(totals.size(),
                              AffineMap::get(2, 0, builder.getContext()));
  maps.push_back(builder.getMultiDimIdentityMap(2));
  Value row = tensor::EmptyOp::create(builder, ArrayRef<int64_t>{1, numFields},
                                      builder.getF64Type());
  return linalg::GenericOp::create(
             builder, row.getType(), totals, row, maps,
             SmallVector<utils::IteratorType>(2, utils::IteratorType::parallel),
             buildBody)
      .getResult(0);
}
