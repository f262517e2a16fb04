//===- Timer.cpp - The `time` probe ---------------------------------------===//

#include "Runtime/Probes/Timer.h"

#include <algorithm>
#include <chrono>

using namespace sonde::runtime;

namespace {
struct ThreadClock {
  /// An op whose pre probe has been hit, and its post probe not yet.
  struct OpenOp {
    const Probe *post;
    int64_t start, nested;
  };

  unsigned run = 0, thread = 0;
  int64_t now = 0;
  std::chrono::steady_clock::time_point resumed;
  std::vector<OpenOp> open;
};
} // namespace

static ThreadClock &getThreadClock() {
  static thread_local ThreadClock clock;
  return clock;
}

HitTimer::HitTimer(Probe &probe, unsigned run) {
  auto stopped = std::chrono::steady_clock::now();
  ThreadClock &clock = getThreadClock();
  if (clock.run != run) {
    static std::atomic<unsigned> numThreads = 0;
    clock = {run, clock.run == 0 ? numThreads++ : clock.thread, 0, stopped, {}};
  }
  clock.now += std::chrono::nanoseconds(stopped - clock.resumed).count();
  if (!probe.info.isPost) {
    if (probe.partner && probe.partner->isSelected)
      clock.open.push_back({probe.partner, clock.now, 0});
    return;
  }

  auto match =
      std::find_if(clock.open.rbegin(), clock.open.rend(),
                   [&](const auto &open) { return open.post == &probe; });
  if (match == clock.open.rend())
    return;
  ThreadClock::OpenOp op = *match;
  clock.open.erase(match.base() - 1, clock.open.end());
  timing = {op.start, clock.now - op.start, clock.thread};
  probe.nanoseconds += timing->duration;
  probe.ownNanoseconds += timing->duration - op.nested;
  if (!clock.open.empty())
    clock.open.back().nested += timing->duration;
}

HitTimer::~HitTimer() {
  getThreadClock().resumed = std::chrono::steady_clock::now();
}
