//===- Probe.h - A probe at run time ----------------------------*- C++ -*-===//

#ifndef SONDE_RUNTIME_PROBE_H
#define SONDE_RUNTIME_PROBE_H

#include "Record/ProbeTable.h"
#include "Runtime/Elements.h"

#include <atomic>
#include <mutex>

namespace sonde::runtime {

struct Probe {
  /// What the accessors need of one value, worked out once.
  struct Value {
    record::ValueLayout layout;
    ElementReader read;
    /// Its place among the descriptors that the compiled code passes.
    size_t descriptor;
  };

  explicit Probe(record::ProbeEntry entry);

  /// Its id in the current run.
  size_t id = 0;
  record::ProbeInfo info;
  std::vector<Value> values;
  std::atomic<uint64_t> numHits = 0;

  /// The last header among the hits that are past the limit, and so unwritten.
  std::mutex headerMutex;
  std::string header;
  uint64_t headerHit = 0;
};

} // namespace sonde::runtime

struct SondeHit {
  const sonde::runtime::Probe &probe;
  const sonde::record::UnrankedMemRef *descriptors;
  uint64_t number;
};

#endif // SONDE_RUNTIME_PROBE_H
