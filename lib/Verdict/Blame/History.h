//===- History.h - What each probe last saw of specials ---------*- C++ -*-===//

#ifndef SONDE_VERDICT_BLAME_HISTORY_H
#define SONDE_VERDICT_BLAME_HISTORY_H

#include "Verdict/Blame/Trail.h"

#include <map>

namespace sonde::blame {

/// It is not thread-safe.
class History {
public:
  /// `isWatched` is false for the probes that are switched off.
  History(std::vector<const plan::ProbeInfo *> probes,
          std::vector<bool> isWatched);

  void remember(const Sighting &seen, size_t output, Special special,
                Trail trail);

  /// Returns the trail that the ops which computed `value` have left, if any.
  Trail recall(const Sighting &seen, size_t value, Special special) const;

  bool watchesSources(const plan::ValueInfo &value) const;
  /// Returns false if an op that no one watches may have computed the value.
  bool mayBeInput(size_t probe, size_t value) const;

  /// Gives `origin` its place in time.
  OriginRef addOrigin(Origin origin);

  const std::vector<const plan::ProbeInfo *> probes;
  const std::vector<bool> isWatched;
  /// The last NaN that each op made.
  std::map<size_t, OriginRef> lastMade;

private:
  struct Entry {
    Trail trail;
    uint64_t hash, order;
  };
  std::vector<const Entry *> findEntries(const plan::ValueInfo &value,
                                         Special special) const;

  /// By probe and value, the last hit that held any. A clean hit leaves it, as
  /// what the earlier one gave may still be in use.
  std::vector<std::map<std::pair<Special, size_t>, Entry>> entries;
  /// Whether a value may come from this probe or from another.
  std::vector<bool> meetsOtherPaths;
  uint64_t clock = 0;
};

} // namespace sonde::blame

#endif // SONDE_VERDICT_BLAME_HISTORY_H
