//===- SeenHit.h - One hit, however it came to the runtime ------*- C++ -*-===//

#ifndef SONDE_RUNTIME_SEENHIT_H
#define SONDE_RUNTIME_SEENHIT_H

#include "Runtime/Probe.h"
#include "Verdict/Blame/Sighting.h"

namespace sonde::runtime {

/// Blame follows single elements through the values that have them.
class SeenHit : public blame::Sighting {
public:
  SeenHit(Probe &source, uint64_t number)
      : Sighting(source.index, number), source(source) {}

  virtual std::optional<record::ArrayView> getElements(size_t value) const = 0;
  /// Returns nothing if there is no summary of the value to be had.
  virtual std::optional<record::Observation> summarize(size_t value) const = 0;

  std::vector<blame::Place> list(size_t value,
                                 blame::Special special) const final;
  std::optional<bool>
  readCondition(size_t value, const std::vector<int64_t> &index) const final;
  blame::Operands copyOperands() const final;

  Probe &source;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_SEENHIT_H
