//===- Probe.h - A probe at run time ----------------------------*- C++ -*-===//

#ifndef SONDE_RUNTIME_PROBE_H
#define SONDE_RUNTIME_PROBE_H

#include "Record/Array.h"
#include "Record/ProbeTable.h"
#include "Runtime/Elements.h"

#include <atomic>
#include <mutex>

namespace sonde::blame {
class Blame;
} // namespace sonde::blame

namespace sonde::runtime {

struct Probe {
  /// What is needed of one value, worked out once.
  struct Value {
    record::ValueLayout layout;
    record::ElementType type;
    ElementReader read;
    /// Its place among the descriptors that the compiled code passes.
    size_t descriptor;
  };

  Probe(record::ProbeEntry entry, size_t index);

  record::ProbeInfo info;
  /// Its position in its module.
  size_t index;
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
  const sonde::record::UnrankedMemRef *descriptors;
  uint64_t number;
};

#endif // SONDE_RUNTIME_PROBE_H
