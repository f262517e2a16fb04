//===- Descriptors.cpp - Arrays as compiled code takes them ---------------===//

#include "Reference/Launch/Descriptors.h"
#include "Reference/Launch/Numbers.h"

#include <cmath>
#include <cstring>

using namespace sonde;
using namespace sonde::launch;
using record::Array;

static constexpr size_t kHeadWords = 3;

Descriptors launch::describe(const Array &array) {
  record::ArrayView view = array.getView();
  auto address = reinterpret_cast<intptr_t>(view.data);
  Descriptors words = {address, address, 0};
  for (int64_t size : view.shape)
    words.push_back(size);
  for (int64_t stride : view.strides)
    words.push_back(stride / view.type->bytes);
  return words;
}

/// LLVM leaves the sign and the payload of a NaN open, and they do vary with
/// what is fused.
template <typename Bits>
static bool canonicalizeNans(Array &array, const record::ElementType &number) {
  auto infinity = static_cast<Bits>(encode(number, INFINITY));
  auto nan = static_cast<Bits>(encode(number, NAN));
  constexpr Bits kMagnitude = static_cast<Bits>(-1) >> 1;
  bool hasNan = false;
  for (size_t at = 0; at < array.data.size(); at += sizeof(Bits)) {
    Bits bits = 0;
    std::memcpy(&bits, &array.data[at], sizeof bits);
    if ((bits & kMagnitude) <= infinity)
      continue;
    hasNan = true;
    std::memcpy(&array.data[at], &nan, sizeof nan);
  }
  return hasNan;
}

bool launch::canonicalize(Array &array) {
  // LLVM defines only the lowest bit of a stored `i1`.
  if (array.type->kind == record::ElementType::Boolean)
    for (char &byte : array.data)
      byte &= 1;
  const record::ElementType &number = *array.type->number;
  switch (number.isFloat() ? number.bytes : 0) {
  case 2:
    return canonicalizeNans<uint16_t>(array, number);
  case 4:
    return canonicalizeNans<uint32_t>(array, number);
  case 8:
    return canonicalizeNans<uint64_t>(array, number);
  default:
    return false;
  }
}

Descriptors launch::reserveResults(const std::vector<Port> &results) {
  size_t count = 0;
  for (const Port &result : results)
    count += kHeadWords + 2 * result.shape->size();
  return Descriptors(count);
}

Array launch::takeResult(const intptr_t *&words, const Port &result) {
  size_t rank = result.shape->size();
  int64_t bytes = result.elementType->bytes;
  const intptr_t *sizes = words + kHeadWords, *strides = sizes + rank;
  record::ArrayView view{
      result.elementType, nullptr, {sizes, strides}, {strides, strides + rank}};
  std::memcpy(static_cast<void *>(&view.data), words + 1, sizeof *words);
  view.data += words[2] * bytes;
  for (int64_t &stride : view.strides)
    stride *= bytes;
  words = strides + rank;
  return Array::copy(view);
}
