//===- Array.cpp - Arrays in memory ---------------------------------------===//

#include "Record/Array.h"

#include <algorithm>
#include <cstring>

using namespace sonde;
using namespace sonde::record;

ArrayView ArrayView::getRowMajor(const ElementType &type, const char *data,
                                 const std::vector<int64_t> &shape) {
  ArrayView view{&type, data, shape, shape};
  int64_t stride = type.bytes;
  for (size_t dim = shape.size(); dim-- > 0; stride *= shape[dim])
    view.strides[dim] = stride;
  return view;
}

const char *ArrayView::getElement(int64_t offset) const {
  const char *element = data;
  for (size_t dim = shape.size(); dim-- > 0; offset /= shape[dim])
    element += offset % shape[dim] * strides[dim];
  return element;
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
  return ArrayView::getRowMajor(*type, data.data(), shape);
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

std::optional<int64_t>
sonde::record::countElements(const std::vector<int64_t> &shape) {
  return countBytes(ElementType::get("i8"), shape);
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
