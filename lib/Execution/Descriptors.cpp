//===- Descriptors.cpp - Passes arrays to and from compiled code ----------===//

#include "Execution/Descriptors.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sonde;
using record::Array;

static constexpr size_t kHeadWords = 3;

Descriptors sonde::describe(const Array &array) {
  record::ArrayView view = array.getView();
  auto address = reinterpret_cast<intptr_t>(view.data);
  Descriptors words = {address, address, 0};
  llvm::append_range(words, view.shape);
  for (int64_t stride : view.strides)
    words.push_back(stride / view.type->bytes);
  return words;
}

/// LLVM leaves the sign and the payload of a NaN open, and they do vary with
/// what is fused.
static bool canonicalizeNans(Array &array, Type element) {
  if (auto complex = dyn_cast<ComplexType>(element))
    element = complex.getElementType();
  auto type = dyn_cast<FloatType>(element);
  if (!type || type.getWidth() < 16)
    return false;
  auto getBits = [](const APFloat &number) {
    return number.bitcastToAPInt().getZExtValue();
  };
  uint64_t infinity = getBits(APFloat::getInf(type.getFloatSemantics()));
  uint64_t nan = getBits(APFloat::getQNaN(type.getFloatSemantics()));
  uint64_t magnitude = llvm::maxUIntN(type.getWidth() - 1);
  bool hasNan = false;
  auto replace = [&](auto bits) {
    for (size_t at = 0; at < array.data.size(); at += sizeof bits) {
      std::memcpy(&bits, &array.data[at], sizeof bits);
      if ((bits & magnitude) <= infinity)
        continue;
      hasNan = true;
      std::memcpy(&array.data[at], &(bits = nan), sizeof bits);
    }
  };
  if (type.getWidth() == 16)
    replace(uint16_t());
  else if (type.getWidth() == 32)
    replace(uint32_t());
  else
    replace(uint64_t());
  return hasNan;
}

bool sonde::canonicalize(Array &array, const Port &port) {
  // LLVM defines only the lowest bit of a stored `i1`.
  if (array.type->name == "i1")
    for (char &byte : array.data)
      byte &= 1;
  return canonicalizeNans(array, getElementTypeOrSelf(port.type));
}

Descriptors sonde::reserveResults(ArrayRef<Port> results) {
  size_t count = 0;
  for (const Port &result : results)
    count += kHeadWords + 2 * result.shape->size();
  return Descriptors(count);
}

Array sonde::takeResult(ArrayRef<intptr_t> &words, const Port &result) {
  size_t rank = result.shape->size();
  int64_t bytes = result.elementType->bytes;
  record::ArrayView view{
      result.elementType,
      llvm::bit_cast<const char *>(words[1]) + words[2] * bytes,
      words.slice(kHeadWords, rank), words.slice(kHeadWords + rank, rank)};
  for (int64_t &stride : view.strides)
    stride *= bytes;
  words = words.drop_front(kHeadWords + 2 * rank);
  return Array::copy(view);
}
