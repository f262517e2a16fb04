//===- Probe.h - A probe at run time ----------------------------*- C++ -*-===//

#ifndef SONDE_RUNTIME_PROBE_H
#define SONDE_RUNTIME_PROBE_H

#include "Conversion/DebugToCalls/Abi.h"
#include "Record/Array.h"
#include "Record/Run.h"
#include "Record/Scans/Elements.h"

#include <atomic>
#include <mutex>

namespace sonde::blame {
class Blame;
} // namespace sonde::blame

namespace sonde::runtime {

struct Probe {
  /// What is needed of one value, worked out once.
  struct Value {
    debug_to_calls::ValueLayout layout;
    scans::ElementReader read;
    /// Its place among the descriptors that the compiled code passes.
    size_t descriptor;
  };

  Probe(plan::ProbeInfo info, size_t index)
      : info(std::move(info)), index(index) {}

  void setLayouts(const std::vector<debug_to_calls::ValueLayout> &layouts);

  plan::ProbeInfo info;
  /// Its position in its module.
  size_t index;
  /// These two are set only for a probe that compiled code calls.
  std::vector<Value> values;
  /// The operands that the op overwrites, of those with data.
  std::vector<size_t> writtenOperands;
  /// For a pre probe, the post probe of its op.
  const Probe *partner = nullptr;

  // The rest belongs to the current run.

  size_t id = 0;
  bool isSelected = false;
  std::atomic<uint64_t> numHits = 0;
  std::atomic<int64_t> nanoseconds = 0, ownNanoseconds = 0;

  /// The last hit that is past the limit, and so unwritten, but has a header.
  std::mutex mutex;
  record::Hit lastKept;

  /// Over the statistics of all hits.
  record::Extent extent;

  /// With the nan probe, the one for its module.
  blame::Blame *blame = nullptr;
};

} // namespace sonde::runtime

struct SondeHit {
  /// These take a value that has data.
  sonde::record::ArrayView getView(size_t value) const;
  /// Returns null unless the elements lie side by side, in row-major order.
  const char *getContiguous(size_t value, int64_t &count) const;

  sonde::runtime::Probe &probe;
  const sonde::debug_to_calls::UnrankedMemRef *descriptors;
  uint64_t number;
};

#endif // SONDE_RUNTIME_PROBE_H
