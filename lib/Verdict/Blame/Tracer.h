//===- Tracer.h - Follows specials through one op ---------------*- C++ -*-===//
//
// An output's NaNs have the origins of its operands' NaNs, or else this op made
// them. For an elementwise op that is decided element by element.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_VERDICT_BLAME_TRACER_H
#define SONDE_VERDICT_BLAME_TRACER_H

#include "Verdict/Blame/History.h"

namespace sonde::blame {

/// An operand that holds specials.
struct Carrier {
  size_t value;
  Special special;
  /// Their count, and the operand's shape.
  record::Site site;
  Trail trail;
};
using Carriers = std::vector<Carrier>;

/// It serves one hit.
class Tracer {
public:
  /// `overwritten` is what the op's pre probe kept, or null if it has none.
  Tracer(const Sighting &seen, History &history, const Carriers *overwritten)
      : seen(seen), probe(*history.probes[seen.probe]), history(history),
        overwritten(overwritten) {}

  /// Returns where the specials in an output of the op come from.
  Trail trace(size_t output, Special special);

  /// At a pre probe, returns the carriers that the op is about to write over.
  Carriers keepOverwritten();

  /// Returns the origin of specials that came in with `site`.
  OriginRef blameArrival(record::Site site, Special special);

  /// The origins of NaNs that this hit was the first to show.
  std::vector<OriginRef> newNans;

private:
  std::optional<Carrier> findCarrier(size_t value, Special special);
  Carriers findCarriers(Special special);
  void markElements(Carrier &carrier) const;
  OriginRef findBehind(const Carriers &carriers,
                       const std::vector<int64_t> &index) const;
  Trail traceElements(const std::vector<Place> &places, Carriers carriers,
                      record::Site site, Special special);
  OriginRef blameOp(const record::Site &site, Special special);
  bool isElementwise() const {
    return probe.dependence == plan::Dependence::Elementwise;
  }
  bool placesInfinities() const;

  const Sighting &seen;
  const plan::ProbeInfo &probe;
  History &history;
  const Carriers *overwritten;
};

} // namespace sonde::blame

#endif // SONDE_VERDICT_BLAME_TRACER_H
