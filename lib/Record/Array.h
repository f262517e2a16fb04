//===- Array.h - Arrays in memory -------------------------------*- C++ -*-===//

#ifndef SONDE_RECORD_ARRAY_H
#define SONDE_RECORD_ARRAY_H

#include "Record/ElementType.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sonde::record {

/// Elements that lie at any strides, and belong to someone else.
struct ArrayView {
  const ElementType *type = nullptr;
  const char *data = nullptr;
  /// The strides count bytes.
  std::vector<int64_t> shape, strides;

  static ArrayView getRowMajor(const ElementType &type, const char *data,
                               const std::vector<int64_t> &shape);

  int64_t countElements() const;
  /// Returns the address of the element at a row-major offset.
  const char *getElement(int64_t offset) const;

  /// Calls `visit(first, count, stride)` on runs of elements, in row-major
  /// order. Each is as long as the layout allows.
  template <typename Visitor>
  void forEachRun(Visitor visit) const;
};

/// Row-major and in the machine's byte order.
struct Array {
  static Array copy(const ArrayView &view);
  ArrayView getView() const;

  std::string describe() const;

  const ElementType *type = nullptr;
  std::vector<int64_t> shape;
  std::vector<char> data;
};

/// Returns text such as `f32[2, 3]`.
std::string describeShape(std::string_view dtype,
                          const std::vector<int64_t> &shape);

/// Returns the position of the element at a row-major offset.
std::vector<int64_t> unravel(int64_t offset, const std::vector<int64_t> &shape);

/// Returns the row-major offset of the element that NumPy broadcasts to `index`
/// from an array of `shape`, if there is one.
std::optional<int64_t> findBroadcastOffset(const std::vector<int64_t> &index,
                                           const std::vector<int64_t> &shape);

/// These return nothing if a size is negative, or the count overflows.
std::optional<int64_t> countElements(const std::vector<int64_t> &shape);
std::optional<int64_t> countBytes(const ElementType &type,
                                  const std::vector<int64_t> &shape);

template <typename Visitor>
void ArrayView::forEachRun(Visitor visit) const {
  if (countElements() == 0)
    return;
  size_t rank = shape.size();
  int64_t count = 1, stride = type->bytes;
  for (; rank > 0; --rank) {
    if (count == 1 && shape[rank - 1] != 1)
      stride = strides[rank - 1];
    else if (shape[rank - 1] != 1 && strides[rank - 1] != count * stride)
      break;
    count *= shape[rank - 1];
  }
  for (int64_t run = 0, numRuns = countElements() / count; run < numRuns;
       ++run) {
    const char *first = data;
    int64_t rest = run;
    for (size_t dim = rank; dim-- > 0; rest /= shape[dim])
      first += rest % shape[dim] * strides[dim];
    visit(first, count, stride);
  }
}

} // namespace sonde::record

#endif // SONDE_RECORD_ARRAY_H
