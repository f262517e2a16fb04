//===- Table.h - Probes' findings as one array ------------------*- C++ -*-===//

#ifndef SONDE_RECORD_TABLE_H
#define SONDE_RECORD_TABLE_H
//
// `trace-lower-debug{to=results}` makes a program return a table of numbers,
// and writes a manifest that says what its rows are. docs/accelerators.md
// defines both. Compiled programs outlive a release, so no column may move.
//
//===----------------------------------------------------------------------===//

#include "Record/Run.h"
#include "Record/Status.h"

#include <string_view>

namespace sonde::record::table {

inline constexpr const char *kFormatName = "sonde-table";
inline constexpr int kFormatVersion = 1;

/// The hits of which a row keeps a summary, side by side.
enum Snapshot : uint8_t { Last, FirstWithNan, FirstWithInfinity, NumSnapshots };

/// The columns of one snapshot. The value's dynamic sizes follow them.
enum Field : uint8_t {
  /// Counts from 1, so 0 marks a snapshot that was never taken.
  HitNumber,
  /// Orders the hits of different rows.
  Clock,
  /// Over this hit and those before it.
  Lowest,
  Highest,
  Nans,
  Infinities,
  Zeros,
  /// Row-major offsets.
  NanOffset,
  InfinityOffset,
  /// Of the finite elements.
  Min,
  Max,
  Sum,
  Squares,
  Checksum,
  NumFields,
};

/// Row 0 is about no value. It holds the time in `HitNumber`, and the
/// manifest's fingerprint in `Clock`.
inline constexpr size_t kClockRow = 0;

struct ValueRow {
  /// The clock's row if the value has no data.
  size_t row = kClockRow;
  std::string dtype;
  /// A dynamic size is -1.
  std::vector<int64_t> shape;
};

struct Probe {
  ProbeInfo info;
  /// A row that is hit whenever the probe is, or the clock's if none can be.
  size_t row = kClockRow;
  /// One for each of `info.values`.
  std::vector<ValueRow> values;
};

struct Manifest {
  /// An error names no file.
  Status parse(std::string_view text);
  std::string print() const;

  size_t countFields() const { return NumFields + numSizes; }
  /// Returns a hash of the probes that even an `f32` holds exactly.
  uint32_t getFingerprint() const;

  std::vector<Probe> probes;
  size_t numRows = 1;
  /// The most dynamic sizes that any value has.
  size_t numSizes = 0;
};

} // namespace sonde::record::table

#endif // SONDE_RECORD_TABLE_H
