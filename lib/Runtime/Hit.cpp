//===- Hit.cpp - What a callback can ask of a hit -------------------------===//

#include "Runtime/Probe.h"
#include "sonde/Runtime/Runtime.h"

#include <cmath>

using namespace sonde;
using runtime::Probe;

const char *sondeHitGetName(const SondeHit *hit) {
  return hit->probe.info.name.c_str();
}
const char *sondeHitGetOp(const SondeHit *hit) {
  return hit->probe.info.op.c_str();
}
bool sondeHitIsPost(const SondeHit *hit) { return hit->probe.info.isPost; }
const char *sondeHitGetFile(const SondeHit *hit) {
  return hit->probe.info.file.c_str();
}
unsigned sondeHitGetLine(const SondeHit *hit) { return hit->probe.info.line; }
unsigned sondeHitGetColumn(const SondeHit *hit) {
  return hit->probe.info.column;
}
uint64_t sondeHitGetNumber(const SondeHit *hit) { return hit->number; }
size_t sondeHitGetNumValues(const SondeHit *hit) {
  return hit->probe.values.size();
}
size_t sondeHitGetNumResults(const SondeHit *hit) {
  return hit->probe.info.numResults;
}
SondeValue sondeHitGetValue(const SondeHit *hit, size_t index) {
  return {hit, index};
}

namespace {
/// A value's memref descriptor, with any vector dimensions after its own.
class Array {
public:
  explicit Array(SondeValue value) {
    const std::vector<Probe::Value> &values = value.hit->probe.values;
    if (value.index >= values.size() || !values[value.index].layout.hasData())
      return;
    info = &values[value.index];
    debug_to_calls::UnrankedMemRef memref =
        value.hit->descriptors[info->descriptor];
    memrefRank = memref.rank;
    head = static_cast<const Head *>(memref.descriptor);
    sizes = &head->offset + 1;
  }

  size_t getRank() const {
    return info ? memrefRank + info->layout.laneSizes.size() : 0;
  }

  int64_t getSize(size_t dimension) const {
    if (dimension >= getRank())
      return 0;
    return dimension < memrefRank
               ? sizes[dimension]
               : info->layout.laneSizes[dimension - memrefRank];
  }

  int64_t getStride(size_t dimension) const {
    if (dimension >= getRank())
      return 0;
    return dimension < memrefRank
               ? sizes[memrefRank + dimension] * info->layout.slotBytes
               : info->layout.laneStrides[dimension - memrefRank];
  }

  int64_t getNumElements() const {
    int64_t count = info ? 1 : 0;
    for (size_t dimension = 0; dimension < getRank(); ++dimension)
      count *= getSize(dimension);
    return count;
  }

  const void *getElement(int64_t index) const {
    if (!info || index < 0 || index >= getNumElements())
      return nullptr;
    int64_t offset = 0;
    for (size_t dimension = getRank(); dimension-- > 0;) {
      int64_t size = getSize(dimension);
      offset += index % size * getStride(dimension);
      index /= size;
    }
    return getData() + offset;
  }

  const char *getData() const {
    return head->aligned + head->offset * info->layout.slotBytes;
  }

  /// Null if the value has no data.
  const Probe::Value *info = nullptr;

private:
  struct Head {
    const char *allocated, *aligned;
    int64_t offset;
  };
  const Head *head = nullptr;
  /// The sizes, followed by the strides.
  const int64_t *sizes = nullptr;
  size_t memrefRank = 0;
};
} // namespace

record::ArrayView SondeHit::getView(size_t value) const {
  Array array({this, value});
  record::ArrayView view{&array.info->read.type, array.getData(), {}, {}};
  for (size_t dimension = 0; dimension < array.getRank(); ++dimension) {
    view.shape.push_back(array.getSize(dimension));
    view.strides.push_back(array.getStride(dimension));
  }
  return view;
}

const char *SondeHit::getContiguous(size_t value, int64_t &count) const {
  Array array({this, value});
  count = 1;
  for (size_t dimension = array.getRank(); dimension-- > 0;) {
    int64_t size = array.getSize(dimension);
    if (size > 1 &&
        array.getStride(dimension) != count * array.info->read.type.bytes)
      return nullptr;
    count *= size;
  }
  return array.getData();
}

static const plan::ValueInfo &getInfo(SondeValue value) {
  static const plan::ValueInfo missing;
  const std::vector<plan::ValueInfo> &values = value.hit->probe.info.values;
  return value.index < values.size() ? values[value.index] : missing;
}

const char *sondeValueGetType(SondeValue value) {
  return getInfo(value).type.c_str();
}
const char *sondeValueGetVariable(SondeValue value) {
  return getInfo(value).variable.c_str();
}
const char *sondeValueGetElementType(SondeValue value) {
  const Probe::Value *info = Array(value).info;
  return info ? info->layout.elementType.c_str() : nullptr;
}
size_t sondeValueGetElementBytes(SondeValue value) {
  const Probe::Value *info = Array(value).info;
  return info ? info->layout.elementBytes : 0;
}
size_t sondeValueGetRank(SondeValue value) { return Array(value).getRank(); }
int64_t sondeValueGetSize(SondeValue value, size_t dimension) {
  return Array(value).getSize(dimension);
}
int64_t sondeValueGetStride(SondeValue value, size_t dimension) {
  return Array(value).getStride(dimension);
}
int64_t sondeValueGetNumElements(SondeValue value) {
  return Array(value).getNumElements();
}
const void *sondeValueGetElement(SondeValue value, int64_t index) {
  return Array(value).getElement(index);
}
double sondeValueGetDouble(SondeValue value, int64_t index) {
  Array array(value);
  const void *element = array.getElement(index);
  return element ? array.info->read(element) : NAN;
}
