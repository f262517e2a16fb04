//===- SummarySighting.h - A hit that left only summaries -------*- C++ -*-===//

#ifndef SONDE_VERDICT_BLAME_SUMMARYSIGHTING_H
#define SONDE_VERDICT_BLAME_SUMMARYSIGHTING_H

#include "Verdict/Blame/Sighting.h"

namespace sonde::blame {

class SummarySighting final : public Sighting {
public:
  /// There is one of `values` for each of the probe's. One with no data has no
  /// summary.
  SummarySighting(const plan::ProbeInfo &info, size_t probe, uint64_t hit,
                  std::vector<record::Observation> values)
      : Sighting(probe, hit), values(std::move(values)), info(info) {}

  record::ElementType::Kind getKind(size_t value) const override;
  Specials scan(size_t value) const override;
  record::Site locate(size_t value, Special special) const override;
  uint64_t hash(size_t value) const override;
  bool isOverwritten(size_t value) const override {
    return info.values[value].isWritten || info.values[value].isAliased;
  }

  const std::vector<record::Observation> values;

private:
  const plan::ProbeInfo &info;
};

} // namespace sonde::blame

#endif // SONDE_VERDICT_BLAME_SUMMARYSIGHTING_H
