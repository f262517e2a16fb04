//===- TableReader.h - What a returned table says ---------------*- C++ -*-===//

#ifndef SONDE_RECORD_TABLEREADER_H
#define SONDE_RECORD_TABLEREADER_H

#include "Record/Array.h"
#include "Record/Table.h"

namespace sonde::record::table {

/// What one snapshot holds of one value.
struct Summary {
  /// Hits at one clock are in the order of their probes.
  std::pair<uint64_t, size_t> getTime() const { return {clock, probe}; }

  size_t probe = 0;
  uint64_t hit = 0, clock = 0;
  Observation seen;
  int64_t nanOffset = 0, infinityOffset = 0;
  /// Over this hit and those before it.
  std::optional<std::pair<double, double>> range;
};

class Reader {
public:
  explicit Reader(const Manifest &manifest) : manifest(manifest) {}

  /// Fails unless the manifest's program can have returned `array`. It may be
  /// `f32`, as some compilers narrow every `f64`.
  Status open(const Array &array);

  /// Returns nothing if the value has no data, or there was no such hit.
  std::optional<Summary> find(size_t probe, size_t value,
                              Snapshot snapshot) const;
  /// Returns the probe's last hit, with no value's data.
  Summary getLastHit(size_t probe) const;

  const Manifest &manifest;

private:
  const double *getFields(size_t row, Snapshot snapshot) const {
    return &cells[(row * NumSnapshots + snapshot) * manifest.countFields()];
  }
  bool isPlausible(size_t probe, size_t value, Snapshot snapshot) const;

  std::vector<double> cells;
};

} // namespace sonde::record::table

#endif // SONDE_RECORD_TABLEREADER_H
