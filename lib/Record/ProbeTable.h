//===- ProbeTable.h - What compiled code tells the runtime ------*- C++ -*-===//
//
// This is private to `trace-lower-debug` and the runtime. Each probe calls
//
//   void sonde_hit_v1(void **state, const char *table, int64_t probe,
//                     const UnrankedMemRef *values);
//
// `table` describes all the probes of a module, and `state` is a global that
// starts as null. `values` holds those of the probe's values that have data. A
// change here needs a new symbol, so that old programs keep running.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_RECORD_PROBETABLE_H
#define SONDE_RECORD_PROBETABLE_H

#include "Record/Run.h"

namespace sonde::record {

inline constexpr const char *kHitSymbol = "sonde_hit_v1";

/// MLIR's descriptor. The ranked one holds the allocated and the aligned
/// pointer, then an offset, the sizes and the strides, all counting elements.
struct UnrankedMemRef {
  int64_t rank;
  const void *descriptor;
};

/// How a value's elements lie in memory.
struct ValueLayout {
  bool hasData() const { return !elementType.empty(); }

  /// The scalar type, which is empty if the value has no data.
  std::string elementType;
  int64_t elementBytes = 0;
  /// The shape of each element of the memref, if that is a vector, and the
  /// bytes that each such element takes.
  std::vector<int64_t> laneSizes, laneStrides;
  int64_t slotBytes = 0;
};

struct ProbeEntry {
  ProbeInfo info;
  /// One for each of `info.values`.
  std::vector<ValueLayout> layouts;
};

std::string encodeProbeTable(const std::vector<ProbeEntry> &entries);
std::vector<ProbeEntry> decodeProbeTable(const char *table);

} // namespace sonde::record

#endif // SONDE_RECORD_PROBETABLE_H
