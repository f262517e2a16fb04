//===- Array.cpp - Arrays in memory ---------------------------------------===//

#include "Record/Array.h"

#include <algorithm>
#include <cstring>

using namespace sonde::record;

static constexpr ElementType kElementTypes[] = {
    {"f32", "f4", "F32", 4},
    {"f64", "f8", "F64", 8},
    {"f16", "f2", "F16", 2},
    {"i1", "b1", "BOOL", 1},
    {"i8", "i1", "I8", 1},
    {"i16", "i2", "I16", 2},
    {"i32", "i4", "I32", 4},
    {"i64", "i8", "I64", 8},
    {"ui8", "u1", "U8", 1},
    {"ui16", "u2", "U16", 2},
    {"ui32", "u4", "U32", 4},
    {"ui64", "u8", "U64", 8},
    {"complex<f32>", "c8", "C64", 8},
    {"complex<f64>", "c16", "C128", 16},
    {"bf16", "u2", "BF16", 2},
    {"f8E4M3FN", "u1", "F8_E4M3", 1},
    {"f8E5M2", "u1", "F8_E5M2", 1},
    {"f8E4M3FNUZ", "u1", "F8_E4M3FNUZ", 1},
    {"f8E5M2FNUZ", "u1", "F8_E5M2FNUZ", 1},
    {"f8E8M0FNU", "u1", "F8_E8M0", 1},
    {"f8E4M3", "u1", "U8", 1},
    {"f8E3M4", "u1", "U8", 1},
    {"f8E4M3B11FNUZ", "u1", "U8", 1},
    {"index", "i8", "I64", 8},
    {"si8", "i1", "I8", 1},
    {"si16", "i2", "I16", 2},
    {"si32", "i4", "I32", 4},
    {"si64", "i8", "I64", 8},
};

const ElementType *ElementType::find(std::string_view ElementType::*field,
                                     std::string_view text) {
  for (const ElementType &type : kElementTypes)
    if (type.*field == text)
      return &type;
  return nullptr;
}

int64_t ArrayView::countElements() const {
  int64_t count = 1;
  for (int64_t size : shape)
    count *= size;
  return count;
}

Array Array::copy(const ArrayView &view) {
  int64_t bytes = view.type->bytes;
  Array array{view.type, view.shape,
              std::vector<char>(view.countElements() * bytes)};
  char *next = array.data.data();
  view.forEachRun([&](const char *first, int64_t count, int64_t stride) {
    if (stride == bytes)
      next = std::copy_n(first, count * bytes, next);
    else
      for (int64_t index = 0; index < count; ++index)
        next = std::copy_n(first + index * stride, bytes, next);
  });
  return array;
}

ArrayView Array::getView() const {
  ArrayView view{type, data.data(), shape, shape};
  int64_t stride = type->bytes;
  for (size_t dim = shape.size(); dim-- > 0; stride *= shape[dim])
    view.strides[dim] = stride;
  return view;
}

std::string Array::describe() const { return describeShape(type->name, shape); }

std::string sonde::record::describeShape(std::string_view dtype,
                                         const std::vector<int64_t> &shape) {
  std::string sizes;
  for (int64_t size : shape)
    sizes += (sizes.empty() ? "" : ", ") + std::to_string(size);
  return std::string(dtype) + '[' + sizes + ']';
}

std::optional<int64_t>
sonde::record::countBytes(const ElementType &type,
                          const std::vector<int64_t> &shape) {
  // An empty array's other sizes still make up its strides.
  int64_t bytes = type.bytes;
  for (int64_t size : shape)
    if (size < 0 ||
        __builtin_mul_overflow(bytes, std::max<int64_t>(size, 1), &bytes))
      return std::nullopt;
  return std::count(shape.begin(), shape.end(), 0) > 0 ? 0 : bytes;
}

std::vector<int64_t> sonde::record::unravel(int64_t offset,
                                            const std::vector<int64_t> &shape) {
  std::vector<int64_t> index(shape.size());
  for (size_t dim = shape.size(); dim-- > 0; offset /= shape[dim])
    index[dim] = offset % shape[dim];
  return index;
}

std::optional<int64_t>
sonde::record::findBroadcastOffset(const std::vector<int64_t> &index,
                                   const std::vector<int64_t> &shape) {
  if (shape.size() > index.size())
    return std::nullopt;
  int64_t offset = 0;
  size_t dim = index.size() - shape.size();
  for (int64_t size : shape) {
    if (size == 0)
      return std::nullopt;
    offset = offset * size + index[dim++] % size;
  }
  return offset;
}
