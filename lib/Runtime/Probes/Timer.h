//===- Timer.h - The `time` probe -------------------------------*- C++ -*-===//

#ifndef SONDE_RUNTIME_PROBES_TIMER_H
#define SONDE_RUNTIME_PROBES_TIMER_H

#include "Runtime/Probe.h"

namespace sonde::runtime {

/// Stops this thread's clock for as long as a hit takes.
class HitTimer {
public:
  /// `run` tells the runs of a process apart.
  HitTimer(Probe &probe, unsigned run);
  ~HitTimer();

  /// In a post probe, the time since its op's pre probe, if that was hit.
  std::optional<record::Timing> timing;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_PROBES_TIMER_H
