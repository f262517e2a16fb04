//===- TableReader.h - Reads the summaries in a table -----------*- C++ -*-===//

#ifndef SONDE_RECORD_TABLEREADER_H
#define SONDE_RECORD_TABLEREADER_H

#include "Record/Array.h"
#include "Record/PlanReader.h"
#include "Record/Run.h"

namespace sonde::record {

/// What one snapshot of a table holds of one value.
struct KeptHit {
  /// Hits at one clock are in the order of their probes.
  std::pair<uint64_t, size_t> getTime() const { return {clock, probe}; }

  size_t probe = 0;
  uint64_t hit = 0, clock = 0;
  Observation seen;
  std::optional<uint64_t> shard;
  /// Over this hit and those before it.
  std::optional<std::pair<double, double>> range;
};

class TableReader {
public:
  explicit TableReader(const StoredManifest &manifest) : manifest(manifest) {}

  /// Fails unless the manifest's program can have returned `array`. It may be
  /// `f32`, as some compilers narrow every `f64`.
  Status open(const Array &array);

  /// Returns nothing if the value has no data, or there was no such hit.
  std::optional<KeptHit> find(size_t probe, size_t value,
                              table::Snapshot snapshot) const;
  /// Returns the probe's last hit, with no value's data.
  KeptHit getLastHit(size_t probe) const;

  const StoredManifest &manifest;

private:
  const double *getFields(size_t row, table::Snapshot snapshot) const {
    return &cells[(row * table::NumSnapshots + snapshot) *
                  manifest.countFields()];
  }
  void readCells(const Array &array);
  int64_t readCount(const double *fields, table::CountColumns columns) const;
  Summary readSummary(const double *fields, int64_t numElements) const;
  bool isPlausible(size_t probe, size_t value, table::Snapshot snapshot) const;

  /// They have the columns of the latest version.
  std::vector<double> cells;
  bool isVersion1 = false;
};

} // namespace sonde::record

#endif // SONDE_RECORD_TABLEREADER_H
