//===- MadeInputs.cpp - Inputs that come from no file ---------------------===//

#include "Execution/MadeInputs.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/xxhash.h"

#include <random>

using namespace mlir;
using namespace sonde;

/// Returns the type of one number: a complex element is two.
static Type getNumberType(const Port &argument) {
  Type element = getElementTypeOrSelf(argument.type);
  auto complex = dyn_cast<ComplexType>(element);
  return complex ? complex.getElementType() : element;
}

static APInt encode(Type type, double number) {
  if (!isa<FloatType>(type))
    return {64, static_cast<uint64_t>(number)};
  APFloat real(number);
  bool losesInfo = false;
  real.convert(cast<FloatType>(type).getFloatSemantics(),
               APFloat::rmNearestTiesToEven, &losesInfo);
  return real.bitcastToAPInt();
}

/// `getBits` is told whether it is asked for an imaginary part.
static record::Array fill(const Port &argument,
                          function_ref<APInt(bool)> getBits) {
  record::Array array{argument.elementType,
                      {argument.shape->begin(), argument.shape->end()},
                      {}};
  array.data.resize(*record::countBytes(*array.type, array.shape));
  size_t numParts =
      isa<ComplexType>(getElementTypeOrSelf(argument.type)) ? 2 : 1;
  size_t bytes = array.type->bytes / numParts;
  for (size_t index = 0; index * bytes < array.data.size(); ++index)
    llvm::StoreIntToMemory(
        getBits(index % numParts == 1),
        reinterpret_cast<uint8_t *>(&array.data[index * bytes]), bytes);
  return array;
}

static std::optional<APInt> parseInteger(StringRef text, Type type) {
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  int64_t number = text.equals_insensitive("true");
  if (number == 0 && !text.equals_insensitive("false") &&
      text.getAsInteger(10, number))
    return std::nullopt;
  bool fits = type.isUnsignedInteger() || width == 1
                  ? number >= 0 && llvm::isUIntN(width, number)
                  : llvm::isIntN(width, number);
  return fits ? std::optional(APInt(64, number, /*isSigned=*/true))
              : std::nullopt;
}

std::optional<record::Array> sonde::makeConstant(const Port &argument,
                                                 StringRef text) {
  Type type = getNumberType(argument);
  std::optional<APInt> bits;
  if (double real; !isa<FloatType>(type))
    bits = parseInteger(text, type);
  else if (!text.getAsDouble(real))
    bits = encode(type, real);
  if (!bits)
    return std::nullopt;
  return fill(argument, [&](bool isImaginary) {
    return isImaginary ? encode(type, 0) : *bits;
  });
}

record::Array sonde::makeRandom(const Port &argument, size_t position,
                                std::optional<double> scale, int64_t seed) {
  // The standard fixes this generator's output, but not that of a distribution.
  std::mt19937_64 generator(llvm::xxh3_64bits(std::to_string(position)) + seed);
  auto draw = [&] { return static_cast<double>(generator() >> 11) * 0x1p-53; };
  Type type = getNumberType(argument);
  return fill(argument, [&](bool) {
    if (!isa<FloatType>(type))
      return encode(type, draw() * (type.isInteger(1) ? 2 : scale.value_or(2)));
    double radius = std::sqrt(-2 * std::log(1 - draw()));
    return encode(type, scale.value_or(1) * radius *
                            std::cos(2 * llvm::numbers::pi * draw()));
  });
}
