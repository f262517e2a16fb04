//===- Trail.cpp - Where the specials of a value were made ----------------===//

#include "Verdict/Blame/Trail.h"

#include <algorithm>
#include <unordered_map>

using namespace sonde::blame;

OriginRef sonde::blame::pickOrigin(const OriginRef &lhs, const OriginRef &rhs) {
  if (!lhs || !rhs)
    return lhs ? lhs : rhs;
  return std::pair(rhs->isPlaced, rhs->order) <
                 std::pair(lhs->isPlaced, lhs->order)
             ? rhs
             : lhs;
}

Trail Trail::fromMarks(std::vector<Mark> marks) {
  Trail trail;
  bool isMixed = false;
  for (const Mark &mark : marks) {
    trail.origin = pickOrigin(trail.origin, mark.origin);
    isMixed |= mark.origin != marks.front().origin;
  }
  if (isMixed)
    trail.marks = std::move(marks);
  return trail;
}

Trail Trail::follow(const std::vector<Place> &places) const {
  std::vector<Mark> found;
  // A view, such as a slice, has the same addresses.
  std::unordered_map<uintptr_t, const OriginRef *> byAddress;
  for (const Mark &mark : marks)
    byAddress[mark.place.address] = &mark.origin;
  for (const Place &place : places)
    if (auto entry = byAddress.find(place.address); entry != byAddress.end())
      found.push_back({place, *entry->second});
  if (!found.empty() && found.size() == places.size())
    return fromMarks(std::move(found));

  // A copy has the same offsets.
  auto isAt = [](const Mark &mark, const Place &place) {
    return mark.place.offset == place.offset;
  };
  if (!std::equal(marks.begin(), marks.end(), places.begin(), places.end(),
                  isAt))
    return {origin, {}};
  Trail copy = *this;
  for (size_t index = 0; index < places.size(); ++index)
    copy.marks[index].place = places[index];
  return copy;
}

OriginRef Trail::findAt(int64_t offset) const {
  if (marks.empty())
    return origin;
  auto mark =
      std::partition_point(marks.begin(), marks.end(), [&](const Mark &mark) {
        return mark.place.offset < offset;
      });
  return mark != marks.end() && mark->place.offset == offset ? mark->origin
                                                             : nullptr;
}
