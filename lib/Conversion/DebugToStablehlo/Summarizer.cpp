//===- Summarizer.cpp - Reduces a tensor to a row of cells ----------------===//
//
// A first pass finds the counts, the range and a centre near the mean. A second
// sums the distances from that centre, and their squares.
//
//===----------------------------------------------------------------------===//

#include "Conversion/DebugToStablehlo/Summarizer.h"
#include "Conversion/DebugToStablehlo/State.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::debug_to_stablehlo;

RankedTensorType debug_to_stablehlo::getSummarizedType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || tensor.getEncoding() ||
      (tensor.hasStaticShape() && tensor.getNumElements() > UINT32_MAX))
    return nullptr;
  Type element = tensor.getElementType();
  return element.isIntOrFloat() || isa<ComplexType>(element) ? tensor : nullptr;
}

namespace {
/// Each of these has the shape of the tensor.
struct Elements {
  Elements(HloBuilder &b, Value tensor);

  Value magnitude, isNan, isInfinite, isFinite;
  /// An element's bits, folded into 32.
  Value word;
};

class Summarizer {
public:
  Summarizer(HloBuilder &builder, Value tensor)
      : b(builder), elements(builder, tensor),
        offset(builder.countLike(elements.magnitude)),
        axes(llvm::to_vector(llvm::seq(getTensorType(tensor).getRank()))) {}

  /// Returns the cells from `state::Nans` to `state::Squares`, as scalars.
  SmallVector<Value> run(Value numElements);
  SmallVector<Value> runForBlame(Value numElements);

private:
  Value stir(Value word);
  Value onlyFinite(Value numbers, double otherwise) {
    return b.select(elements.isFinite, numbers, b.fillLike(numbers, otherwise));
  }
  HloBuilder::Reduction count(Value mask) {
    return {"add", b.convert(mask, b.getWordType()), 0};
  }
  HloBuilder::Reduction find(Value mask) {
    return {"minimum", b.select(mask, offset, b.fillLike(offset, UINT32_MAX)),
            UINT32_MAX};
  }
  HloBuilder::Reduction hash() {
    return {"add", stir(b.map("add", {stir(elements.word), offset})), 0};
  }
  ValueRange countElements(Value numElements);

  HloBuilder &b;
  Elements elements;
  Value offset;
  SmallVector<int64_t> axes;
};
} // namespace

static Value buildWord(HloBuilder &b, Value numbers) {
  unsigned width = getTensorType(numbers).getElementTypeBitWidth();
  if (width < 8)
    return b.bitcast(b.convert(numbers, b.getF32Type()), b.getWordType());
  Value bits = b.bitcast(numbers, b.getIntegerType(width, /*isSigned=*/false));
  if (width > 32)
    bits = b.map("xor", {bits, b.map("shift_right_logical",
                                     {bits, b.fillLike(bits, 32)})});
  return b.convert(bits, b.getWordType());
}

Elements::Elements(HloBuilder &b, Value tensor) {
  RankedTensorType type = getTensorType(tensor);
  if (auto complex = dyn_cast<ComplexType>(type.getElementType())) {
    Type real = type.clone(complex.getElementType());
    Elements re(b, b.op("real", real, tensor)),
        im(b, b.op("imag", real, tensor));
    magnitude = b.convert(b.op("abs", real, tensor), b.getF32Type());
    isNan = b.map("or", {re.isNan, im.isNan});
    isFinite = b.map("and", {re.isFinite, im.isFinite});
    word = b.map("subtract", {re.word, im.word});
  } else {
    magnitude = b.convert(tensor, b.getF32Type());
    // A finite `f64` may be too large for that.
    Value exact = type.getElementType().isF64() ? tensor : magnitude;
    isNan = b.compare(exact, "NE", exact);
    isFinite = b.op("is_finite", isNan.getType(), exact);
    word = buildWord(b, tensor);
  }
  isInfinite = b.map("not", b.map("or", {isNan, isFinite}));
}

/// It is not linear, so that moved elements and flipped signs show.
Value Summarizer::stir(Value word) {
  word = b.map("multiply", {word, b.fillLike(word, 0x2c1b3c6d)});
  return b.map("xor", {word, b.map("shift_right_logical",
                                   {word, b.fillLike(word, 15)})});
}

/// The first pass. It ends with a rough mean, which takes specials for zeros.
ValueRange Summarizer::countElements(Value numElements) {
  Value x = elements.magnitude;
  Value share = b.map("divide", {x, b.spreadLike(x, numElements)});
  return b.reduce(
      {count(elements.isNan),
       count(elements.isInfinite),
       count(b.compare(x, "EQ", b.fillLike(x, 0))),
       find(elements.isNan),
       find(elements.isInfinite),
       hash(),
       {"maximum", onlyFinite(b.map("negate", x), -INFINITY), -INFINITY},
       {"maximum", onlyFinite(x, -INFINITY), -INFINITY},
       {"add", onlyFinite(share, 0), 0}},
      axes);
}

SmallVector<Value> Summarizer::runForBlame(Value numElements) {
  SmallVector<Value> cells =
      b.reduce({count(elements.isNan), count(elements.isInfinite),
                find(elements.isNan), find(elements.isInfinite), hash()},
               axes);
  cells.insert(cells.begin() + (state::Zeros - state::Nans),
               b.fillLike(numElements, 0));
  cells.push_back(numElements);
  cells.resize(state::NumColumns - state::Nans,
               b.fill({}, b.getF32Type(), NAN));
  return cells;
}

SmallVector<Value> Summarizer::run(Value numElements) {
  Type f32 = b.getF32Type();
  Value all = b.convert(numElements, f32);
  ValueRange totals = countElements(all);
  Value negatedMin = totals[6], max = totals[7], roughMean = totals[8];
  SmallVector<Value> cells(totals.take_front(6));
  cells.append({numElements, negatedMin, max});

  Value x = elements.magnitude;
  RankedTensorType type = getTensorType(x);
  if (type.hasStaticShape() && type.getNumElements() <= 1) {
    Value zero = b.fillLike(max, 0);
    cells.append({max, zero, zero, zero});
    return cells;
  }
  Value numFinite =
      b.map("subtract", {numElements, b.map("add", {totals[0], totals[1]})});
  Value centre =
      b.map("multiply",
            {roughMean, b.map("divide", {all, b.convert(numFinite, f32)})});
  centre = b.map("clamp", {b.map("negate", negatedMin), centre, max});
  // Scaling keeps the range from overflowing, and its reciprocal from
  // vanishing.
  Value isHuge = b.compare(b.map("maximum", {max, negatedMin}), "GT",
                           b.fillLike(max, 0x1p64));
  Value scale =
      b.select(isHuge, b.fillLike(max, 0x1p-64), b.fillLike(max, 0.5));
  auto shrink = [&](Value number) {
    return b.map("multiply", {number, scale});
  };
  Value range = b.map("add", {shrink(max), shrink(negatedMin)});
  range = b.map("maximum", {range, b.fillLike(max, 0x1p-125)});
  Value distance =
      b.map("subtract", {b.map("multiply", {x, b.spreadLike(x, scale)}),
                         b.spreadLike(x, shrink(centre))});
  distance = onlyFinite(b.map("divide", {distance, b.spreadLike(x, range)}), 0);
  Value halfRange = b.select(
      isHuge, b.map("multiply", {range, b.fillLike(max, 0x1p63)}), range);
  // XLA sums in a tree, and so accurately, only if a reduction has one operand.
  cells.append(
      {centre, halfRange, b.reduce("add", distance, 0, axes),
       b.reduce("add", b.map("multiply", {distance, distance}), 0, axes)});
  return cells;
}

Value debug_to_stablehlo::summarize(HloBuilder &b, Value tensor,
                                    size_t numSizes, bool isForBlame) {
  RankedTensorType type = getTensorType(tensor);
  SmallVector<Value> sizes;
  Value numElements;
  if (type.hasStaticShape()) {
    numElements =
        b.fill({}, b.getWordType(), static_cast<double>(type.getNumElements()));
  } else {
    Value count = b.fill({}, b.getI32Type(), 1);
    for (int64_t axis : llvm::seq(type.getRank())) {
      Value size = b.getSize(tensor, axis);
      count = b.map("multiply", {count, size});
      if (type.isDynamicDim(axis))
        sizes.push_back(size);
    }
    tensor = b.op("dynamic_reshape", type.clone(ShapedType::kDynamic),
                  {tensor, b.reshape(count, 1)});
    numElements = b.convert(count, b.getWordType());
  }
  sizes.resize(numSizes, numElements);

  Summarizer summarizer(b, tensor);
  SmallVector<Value> cells = isForBlame ? summarizer.runForBlame(numElements)
                                        : summarizer.run(numElements);
  cells.append(sizes);
  for (Value &cell : cells)
    cell = b.reshape(b.bitcast(cell, b.getWordType()), {1, 1});
  return b.concatenate(cells, 1);
}
