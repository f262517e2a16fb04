//===- Blame.h - Finds the op whose NaN leaves a program --------*- C++ -*-===//
//
// Each hit that gives NaNs notes where they came from, so that one which gets
// to an exit of the program leads back to the op that made it. A healthy hit
// scans its op's outputs and nothing else. This is the only blame: a back end
// brings `Sighting`s.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_VERDICT_BLAME_BLAME_H
#define SONDE_VERDICT_BLAME_BLAME_H

#include "Verdict/Blame/Tracer.h"

#include <atomic>
#include <mutex>

namespace sonde::blame {

/// The NaN that a run has to show so far.
struct Suspect {
  /// The probes count from `firstId`.
  record::FirstNan describe(size_t firstId) const;

  OriginRef origin;
  bool hasArrived = false;
  /// False while it is only what a run that is killed would fall back on.
  bool isFinding = false;
  /// If so, it is an infinite loss. Any NaN that arrives goes before that.
  bool isInfinite = false;
  std::string reached = {};
};

/// It judges the probes of one module, and is thread-safe.
class Blame {
public:
  /// `isWatched` is false for the probes that are switched off. If it
  /// `stopsEarly`, it ignores the hits that cannot change the suspect.
  Blame(std::vector<const plan::ProbeInfo *> probes,
        std::vector<bool> isWatched, bool stopsEarly = true);

  /// Takes the hits in the order of time. Returns the new suspect, if this one
  /// changes it.
  std::optional<Suspect> observe(const Sighting &seen);

  /// Adds what else was found to `remarks`. The probes count from `firstId`.
  void addRemarks(size_t firstId, record::Remarks &remarks);
  /// Returns the first NaN of each op that is neither blamed nor discarded.
  std::vector<record::Site> listLaterMakers();
  bool hasUntraced() const { return hasUntracedNan; }

private:
  std::optional<Suspect> observeOutput(const Sighting &seen, size_t output,
                                       Specials specials);
  std::optional<Suspect> observeExit(const Sighting &seen);
  bool wasThereBefore(const plan::ValueInfo &buffer,
                      const OriginRef &origin) const;
  std::optional<Suspect> observeInputs(const Sighting &seen);
  void observeCopy(const Sighting &seen);
  std::optional<Suspect> noteMade(const OriginRef &origin);
  void observeBefore(const Sighting &seen);
  std::optional<Suspect> accuse(Suspect next);

  /// What a pre probe keeps for its post probe.
  struct Before {
    bool isNeeded = false;
    std::atomic<bool> holdsAny = false;
    Carriers carriers;
  };

  std::mutex mutex;
  History history;
  /// By pre probe, and for a post probe that of its op.
  std::vector<Before> befores;
  std::vector<const Carriers *> overwritten;
  const bool stopsEarly;
  bool knowsExits = false;
  /// Nothing that comes later can change the suspect.
  std::atomic<bool> isSettled = false;

  /// Whether any value has held the NaNs of several ops.
  std::atomic<bool> hasMixed = false;

  Suspect suspect;
  OriginRef firstMade, infinity;
  /// The first NaN that each op made, with its order.
  std::map<size_t, std::pair<record::Site, uint64_t>> made;
  std::map<std::string, OriginRef> inputNans;
  std::atomic<bool> hasUntracedNan = false;
};

} // namespace sonde::blame

#endif // SONDE_VERDICT_BLAME_BLAME_H
