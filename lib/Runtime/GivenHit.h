//===- GivenHit.h - A hit that another runtime hands in ---------*- C++ -*-===//

#ifndef SONDE_RUNTIME_GIVENHIT_H
#define SONDE_RUNTIME_GIVENHIT_H

#include "Runtime/SeenHit.h"
#include "Verdict/Blame/SummarySighting.h"

namespace sonde::runtime {

class GivenHit final : public SeenHit {
public:
  using Elements = std::vector<std::optional<record::ArrayView>>;

  /// Both lists have an entry for each of the probe's values.
  GivenHit(Probe &source, uint64_t number,
           std::vector<record::Observation> values, Elements elements)
      : SeenHit(source, number),
        summaries(source.info, probe, hit, std::move(values)),
        elements(std::move(elements)) {}

  std::optional<record::ArrayView> getElements(size_t value) const override {
    return elements[value];
  }
  std::optional<record::Observation> summarize(size_t value) const override {
    const record::Observation &seen = summaries.values[value];
    if (!seen.summary || seen.summary->isRough)
      return std::nullopt;
    return seen;
  }

  record::ElementType::Kind getKind(size_t value) const override {
    return summaries.getKind(value);
  }
  blame::Specials scan(size_t value) const override {
    return summaries.scan(value);
  }
  record::Site locate(size_t value, blame::Special special) const override {
    return summaries.locate(value, special);
  }
  uint64_t hash(size_t value) const override { return summaries.hash(value); }
  bool isOverwritten(size_t value) const override {
    return summaries.isOverwritten(value);
  }

private:
  blame::SummarySighting summaries;
  Elements elements;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_GIVENHIT_H
