//===- Threads.cpp - Shares loops out among threads -----------------------===//

#include "Runtime/Threads.h"
#include "sonde/Runtime/Runtime.h"

#include <algorithm>
#include <atomic>

using namespace sonde;

static std::atomic<int64_t> chosenThreads = 0;

static std::atomic<bool> hasSplit = false;

bool runtime::areThreadsRunning() { return hasSplit; }

void sondeSetNumThreads(unsigned count) { chosenThreads = count; }

static int64_t countDefaultThreads() {
  int64_t count = 0;
#pragma omp parallel reduction(+ : count)
  ++count;
  return count;
}

int64_t runtime::countThreadsFor(double work) {
  double useful = 2 * work / kMinThreadedWork;
  if (useful < 2)
    return 1;
  int64_t available = chosenThreads;
  if (available == 0) {
    static const int64_t defaultThreads = countDefaultThreads();
    available = defaultThreads;
  }
  return static_cast<int64_t>(std::min(useful, static_cast<double>(available)));
}

void runtime::forEachRange(int64_t count, int64_t numParts,
                           const std::function<void(int64_t, int64_t)> &run) {
  numParts = std::min(numParts, count);
  if (numParts <= 1)
    return run(0, count);
  hasSplit.store(true, std::memory_order_relaxed);
  // The team keeps its size, as OpenMP ends the threads that it leaves out.
  [[maybe_unused]] int64_t teamSize = countThreadsFor(1e18);
#pragma omp parallel for num_threads(teamSize) schedule(static)
  for (int64_t part = 0; part < numParts; ++part)
    run(count * part / numParts, count * (part + 1) / numParts);
}
