//===- SeenHit.cpp - One hit, however it came to the runtime --------------===//

#include "Runtime/SeenHit.h"
#include "Record/Scans/Summarize.h"

using namespace sonde;
using runtime::SeenHit;

/// Past this many specials in a value, blame follows it as a whole.
static constexpr int64_t kMaxListed = 1 << 18;

std::vector<blame::Place> SeenHit::list(size_t value,
                                        blame::Special special) const {
  std::vector<blame::Place> places;
  bool areNans = special == blame::Special::Nan;
  std::optional<record::ArrayView> array = getElements(value);
  if (!array || scans::countSpecials(*array, areNans) > kMaxListed)
    return places;
  for (int64_t offset : scans::findOffsets(*array, areNans, kMaxListed))
    places.push_back(
        {offset, reinterpret_cast<uintptr_t>(array->getElement(offset))});
  return places;
}

std::optional<bool>
SeenHit::readCondition(size_t value, const std::vector<int64_t> &index) const {
  std::optional<record::ArrayView> array = getElements(value);
  if (!array || array->type->kind != record::ElementType::Boolean)
    return std::nullopt;
  std::optional<int64_t> offset =
      record::findBroadcastOffset(index, array->shape);
  if (!offset)
    return std::nullopt;
  return (*array->getElement(*offset) & 1) != 0;
}

blame::Operands SeenHit::copyOperands() const {
  const plan::ProbeInfo &info = source.info;
  blame::Operands operands;
  for (size_t value = info.numResults; value < info.values.size(); ++value) {
    bool isLost =
        info.isPost && info.values[value].isRead && isOverwritten(value);
    std::optional<record::ArrayView> array = getElements(value);
    operands.emplace_back();
    if (!isLost && array && array->type->isStorable())
      operands.back() = record::Array::copy(*array);
  }
  return operands;
}
