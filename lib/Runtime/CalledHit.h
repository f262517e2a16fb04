//===- CalledHit.h - A hit of a probe that compiled code calls --*- C++ -*-===//

#ifndef SONDE_RUNTIME_CALLEDHIT_H
#define SONDE_RUNTIME_CALLEDHIT_H

#include "Runtime/SeenHit.h"

namespace sonde::runtime {

/// It scans only what it is asked about.
class CalledHit final : public SeenHit {
public:
  explicit CalledHit(const SondeHit &call)
      : SeenHit(call.probe, call.number), call(call) {}

  std::optional<record::ArrayView> getElements(size_t value) const override;
  std::optional<record::Observation> summarize(size_t value) const override;

  record::ElementType::Kind getKind(size_t value) const override {
    return source.values[value].read.type.kind;
  }
  blame::Specials scan(size_t value) const override;
  record::Site locate(size_t value, blame::Special special) const override;
  uint64_t hash(size_t value) const override;
  bool isOverwritten(size_t value) const override;

private:
  const SondeHit &call;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_CALLEDHIT_H
