//===- HitSighting.h - Shows the memory of a hit to blame -------*- C++ -*-===//

#ifndef SONDE_RUNTIME_PROBES_HITSIGHTING_H
#define SONDE_RUNTIME_PROBES_HITSIGHTING_H

#include "Runtime/Probe.h"
#include "Verdict/Blame/Sighting.h"

namespace sonde::runtime {

class HitSighting final : public blame::Sighting {
public:
  explicit HitSighting(const SondeHit &seen)
      : Sighting(seen.probe.index, seen.number), seen(seen) {}

  record::ElementKind getKind(size_t value) const override;
  blame::Specials scan(size_t value) const override;
  record::Site locate(size_t value, blame::Special special) const override;
  uint64_t hash(size_t value) const override;
  bool isOverwritten(size_t value) const override;
  std::vector<blame::Place> list(size_t value,
                                 blame::Special special) const override;
  std::optional<bool>
  readCondition(size_t value, const std::vector<int64_t> &index) const override;
  blame::Operands copyOperands() const override;

private:
  int64_t count(size_t value, blame::Special special) const;
  /// Returns the offsets of the first `limit` specials.
  std::vector<int64_t> findOffsets(size_t value, blame::Special special,
                                   size_t limit) const;

  const SondeHit &seen;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_PROBES_HITSIGHTING_H
