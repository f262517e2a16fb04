//===- Summary.cpp - Reduces a value to a row of the table ----------------===//

#include "Conversion/LowerDebug/Summary.h"
#include "Record/Table.h"
#include "Support/MlirVersions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::record::table;
using arith::AtomicRMWKind;

RankedTensorType sonde::getSummarizedType(Type type) {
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
  RankedTensorType type = sonde::getSummarizedType(value.getType());
  if (isa<MemRefType>(value.getType()))
    return bufferization::ToTensorOp::create(builder, type, value,
                                             /*restrict=*/true,
                                             /*writable=*/false);
  if (!isa<VectorType>(value.getType()))
    return tensor::FromElementsOp::create(builder, type, value);
  SmallVector<Value> origin(type.getRank(),
                            compat::create<arith::ConstantIndexOp>(builder, 0));
  return vector::TransferWriteOp::create(
             builder, value,
             tensor::EmptyOp::create(builder, type, ValueRange()), origin)
      .getResult();
}

static Value getInteger(ImplicitLocOpBuilder &builder, Type type,
                        int64_t number) {
  return arith::ConstantOp::create(builder,
                                   builder.getIntegerAttr(type, number));
}

static Value getFloat(ImplicitLocOpBuilder &builder, Type type, double number) {
  return arith::ConstantOp::create(builder, builder.getFloatAttr(type, number));
}

/// Converts a signless number to a float of `type`.
static Value toFloat(ImplicitLocOpBuilder &builder, Value number,
                     FloatType type, bool isUnsigned = false) {
  if (number.getType().isIndex())
    number = arith::IndexCastOp::create(builder, builder.getI64Type(), number);
  if (number.getType().isInteger() && isUnsigned)
    return arith::UIToFPOp::create(builder, type, number);
  if (number.getType().isInteger())
    return arith::SIToFPOp::create(builder, type, number);
  unsigned width = number.getType().getIntOrFloatBitWidth();
  if (width < type.getWidth())
    return arith::ExtFOp::create(builder, type, number);
  return width == type.getWidth()
             ? number
             : arith::TruncFOp::create(builder, type, number);
}

/// Returns the narrowest of `f32` and `f64` that holds an element's size.
static FloatType getMagnitudeType(Type element) {
  if (auto complex = dyn_cast<ComplexType>(element))
    element = complex.getElementType();
  bool isNarrow = !element.isIndex() && element.getIntOrFloatBitWidth() <=
                                            (element.isInteger() ? 16 : 32);
  Builder builder(element.getContext());
  return isNarrow ? builder.getF32Type() : builder.getF64Type();
}

/// Folds a signless number's bits into an `i32`.
static Value getWord(ImplicitLocOpBuilder &builder, Value number) {
  Type i32 = builder.getI32Type(), type = number.getType();
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  Type integer = builder.getIntegerType(width);
  if (type.isIndex())
    number = arith::IndexCastOp::create(builder, integer, number);
  else if (type != integer)
    number = arith::BitcastOp::create(builder, integer, number);
  if (width <= 32)
    return width == 32 ? number : arith::ExtUIOp::create(builder, i32, number);
  Value high =
      arith::ShRUIOp::create(builder, number, getInteger(builder, integer, 32));
  return arith::TruncIOp::create(builder, i32,
                                 arith::XOrIOp::create(builder, number, high));
}

namespace {
/// One element, taken apart.
struct Element {
  Element(ImplicitLocOpBuilder &builder, Value element);

  Value magnitude, isNan, isInfinite, word;
};

/// One of the numbers that the elements are reduced to.
struct Accumulator {
  Field field;
  Type type;
  AtomicRMWKind kind;
};
} // namespace

Element::Element(ImplicitLocOpBuilder &builder, Value element) {
  Type type = element.getType();
  FloatType real = getMagnitudeType(type);
  if (isa<ComplexType>(type)) {
    Element re(builder, complex::ReOp::create(builder, element)),
        im(builder, complex::ImOp::create(builder, element));
    magnitude =
        toFloat(builder, complex::AbsOp::create(builder, element), real);
    isNan = arith::OrIOp::create(builder, re.isNan, im.isNan);
    isInfinite = arith::SelectOp::create(
        builder, isNan, getInteger(builder, builder.getI1Type(), 0),
        arith::OrIOp::create(builder, re.isInfinite, im.isInfinite));
    word = arith::SubIOp::create(builder, re.word, im.word);
    return;
  }
  if (type.isInteger() && !type.isSignlessInteger())
    element = UnrealizedConversionCastOp::create(
                  builder, builder.getIntegerType(type.getIntOrFloatBitWidth()),
                  element)
                  .getResult(0);
  magnitude = toFloat(builder, element, real,
                      type.isUnsignedInteger() || type.isInteger(1));
  isNan = arith::CmpFOp::create(builder, arith::CmpFPredicate::UNO, magnitude,
                                magnitude);
  isInfinite = arith::CmpFOp::create(builder, arith::CmpFPredicate::OEQ,
                                     math::AbsFOp::create(builder, magnitude),
                                     getFloat(builder, real, INFINITY));
  word = getWord(builder, element);
}

static SmallVector<Accumulator> listAccumulators(RankedTensorType type) {
  Builder builder(type.getContext());
  // Accelerators count faster in 32 bits.
  bool isSmall = type.hasStaticShape() && type.getNumElements() < INT32_MAX;
  Type count = builder.getIntegerType(isSmall ? 32 : 64);
  Type real = getMagnitudeType(type.getElementType());
  SmallVector<Accumulator> accumulators = {
      {Zeros, count, AtomicRMWKind::addi},
      {Min, real, AtomicRMWKind::minimumf},
      {Max, real, AtomicRMWKind::maximumf},
      {Sum, builder.getF64Type(), AtomicRMWKind::addf},
      {Squares, builder.getF64Type(), AtomicRMWKind::addf},
      {Checksum, builder.getI32Type(), AtomicRMWKind::addi}};
  if (!type.getElementType().isIntOrIndex())
    accumulators.append({{Nans, count, AtomicRMWKind::addi},
                         {Infinities, count, AtomicRMWKind::addi},
                         {NanOffset, count, AtomicRMWKind::mins},
                         {InfinityOffset, count, AtomicRMWKind::mins}});
  return accumulators;
}

/// Returns what `element`, at the row-major `offset`, gives to `to`.
static Value getTerm(ImplicitLocOpBuilder &builder, const Accumulator &to,
                     const Element &element, Value offset) {
  auto count = [&](Value condition) {
    return arith::ExtUIOp::create(builder, to.type, condition);
  };
  auto getOffset = [&] {
    return arith::IndexCastOp::create(builder, to.type, offset);
  };
  auto getNeutral = [&] {
    return arith::getIdentityValue(to.kind, to.type, builder, builder.getLoc());
  };
  switch (to.field) {
  case Nans:
    return count(element.isNan);
  case Infinities:
    return count(element.isInfinite);
  case Zeros:
    return count(arith::CmpFOp::create(
        builder, arith::CmpFPredicate::OEQ, element.magnitude,
        getFloat(builder, element.magnitude.getType(), 0)));
  case NanOffset:
  case InfinityOffset:
    return arith::SelectOp::create(
        builder, to.field == NanOffset ? element.isNan : element.isInfinite,
        getOffset(), getNeutral());
  case Checksum: {
    // It is not linear, so that moved elements and flipped signs show.
    auto stir = [&](Value word) -> Value {
      word = arith::MulIOp::create(builder, word,
                                   getInteger(builder, to.type, 0x2c1b3c6d));
      return arith::XOrIOp::create(
          builder, word,
          arith::ShRUIOp::create(builder, word,
                                 getInteger(builder, to.type, 15)));
    };
    return stir(
        arith::AddIOp::create(builder, stir(element.word), getOffset()));
  }
  default:
    Value term = toFloat(builder, element.magnitude, cast<FloatType>(to.type));
    if (to.field == Squares)
      term = arith::MulFOp::create(builder, term, term);
    return arith::SelectOp::create(
        builder,
        arith::OrIOp::create(builder, element.isNan, element.isInfinite),
        getNeutral(), term);
  }
}

/// Returns one tensor of rank 0 for each accumulator.
static ValueRange reduce(ImplicitLocOpBuilder &builder, Value tensor,
                         ArrayRef<OpFoldResult> sizes,
                         ArrayRef<Accumulator> accumulators) {
  SmallVector<Value> starts;
  for (const Accumulator &accumulator : accumulators) {
    Value neutral = arith::getIdentityValue(accumulator.kind, accumulator.type,
                                            builder, builder.getLoc());
    Value empty =
        tensor::EmptyOp::create(builder, ArrayRef<int64_t>(), accumulator.type);
    starts.push_back(linalg::FillOp::create(builder, neutral, empty).result());
  }
  unsigned rank = sizes.size();
  SmallVector<AffineMap> maps(1 + starts.size(),
                              AffineMap::get(rank, 0, builder.getContext()));
  maps[0] = builder.getMultiDimIdentityMap(rank);

  auto buildBody = [&](OpBuilder &nested, Location loc, ValueRange arguments) {
    ImplicitLocOpBuilder body(loc, nested);
    Value offset = compat::create<arith::ConstantIndexOp>(body, 0);
    for (auto [dim, size] : llvm::enumerate(sizes))
      offset = arith::AddIOp::create(
          body,
          arith::MulIOp::create(
              body, offset, getValueOrCreateConstantIndexOp(body, loc, size)),
          linalg::IndexOp::create(body, dim));
    Element element(body, arguments[0]);
    SmallVector<Value> next;
    for (auto [to, total] : llvm::zip(accumulators, arguments.drop_front()))
      next.push_back(arith::getReductionOp(to.kind, body, loc, total,
                                           getTerm(body, to, element, offset)));
    linalg::YieldOp::create(body, next);
  };
  return linalg::GenericOp::create(builder, ValueRange(starts).getTypes(),
                                   tensor, starts, maps,
                                   SmallVector<utils::IteratorType>(
                                       rank, utils::IteratorType::reduction),
                                   buildBody)
      .getResults();
}

Value sonde::buildSummary(ImplicitLocOpBuilder &builder, Value value,
                          int64_t numFields) {
  SmallVector<Accumulator> accumulators;
  ValueRange totals;
  SmallVector<OpFoldResult> sizes;
  if (value) {
    Value tensor = toTensor(builder, value);
    sizes = tensor::getMixedSizes(builder, builder.getLoc(), tensor);
    accumulators = listAccumulators(cast<RankedTensorType>(tensor.getType()));
    totals = reduce(builder, tensor, sizes, accumulators);
  }

  FloatType f64 = builder.getF64Type();
  auto buildBody = [&](OpBuilder &nested, Location loc, ValueRange arguments) {
    ImplicitLocOpBuilder body(loc, nested);
    Value column = linalg::IndexOp::create(body, 1);
    Value cell = getFloat(body, f64, 0);
    auto set = [&](int64_t field, Value number) {
      Value isHere = arith::CmpIOp::create(
          body, arith::CmpIPredicate::eq, column,
          compat::create<arith::ConstantIndexOp>(body, field));
      cell = arith::SelectOp::create(
          body, isHere, toFloat(body, number, f64, field == Checksum), cell);
    };
    for (auto [accumulator, total] : llvm::zip(accumulators, arguments))
      set(accumulator.field, total);
    int64_t field = NumFields;
    for (auto [dim, size] : llvm::enumerate(sizes))
      if (getSummarizedType(value.getType()).isDynamicDim(dim))
        set(field++, getValueOrCreateConstantIndexOp(body, loc, size));
    linalg::YieldOp::create(body, cell);
  };
  SmallVector<AffineMap> maps(totals.size(),
                              AffineMap::get(2, 0, builder.getContext()));
  maps.push_back(builder.getMultiDimIdentityMap(2));
  Value row =
      tensor::EmptyOp::create(builder, ArrayRef<int64_t>{1, numFields}, f64);
  return linalg::GenericOp::create(
             builder, row.getType(), totals, row, maps,
             SmallVector<utils::IteratorType>(2, utils::IteratorType::parallel),
             buildBody)
      .getResult(0);
}
