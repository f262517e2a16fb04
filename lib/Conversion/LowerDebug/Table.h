//===- Table.h - The layout of a table of probes ----------------*- C++ -*-===//
//
// A program can return a table of numbers, with a manifest that says what its
// rows are. docs/accelerators.md defines both. The code that reads a table
// includes this header too, so it uses neither MLIR nor LLVM.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_CONVERSION_LOWERDEBUG_TABLE_H
#define SONDE_CONVERSION_LOWERDEBUG_TABLE_H

#include "Analysis/Plan/Plan.h"

#include <algorithm>

namespace sonde::table {

inline constexpr const char *kFormatName = "sonde-table";
inline constexpr int kFormatVersion = 2;

/// The hits of which a row keeps a summary, side by side.
enum Snapshot : uint8_t { Last, FirstWithNan, FirstWithInfinity, NumSnapshots };

/// The first columns of a snapshot. The low bits of the counts follow them, and
/// then each dynamic size of the value with its own low bits.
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
  /// These four, and the last two, are of the finite elements.
  Min,
  Max,
  Sum,
  Squares,
  Checksum,
  Mean,
  Deviation,
  /// Counts from 1, and is 0 for a hit that was on no one shard.
  Shard,
  NumFields,
};

inline constexpr std::array<std::string_view, NumFields> kFieldNames = {
    "hit",     "clock",      "lowest",     "highest", "nan",  "inf",
    "zero",    "nan_offset", "inf_offset", "min",     "max",  "sum",
    "squares", "checksum",   "mean",       "std",     "shard"};

/// The fields that hold whole numbers.
inline constexpr std::array kCounts = {HitNumber,      Clock,   Nans,
                                       Infinities,     Zeros,   NanOffset,
                                       InfinityOffset, Checksum};

/// An `f32` rounds a large count. With its remainder by this, which no `f32`
/// rounds, any count below 2^46 can be restored.
inline constexpr int64_t kLowModulus = 1 << 23;

/// The columns of a whole number, and of its remainder.
struct CountColumns {
  size_t whole, low;
};

inline CountColumns getColumns(Field count) {
  size_t position =
      std::find(kCounts.begin(), kCounts.end(), count) - kCounts.begin();
  return {count, NumFields + position};
}

inline CountColumns getSizeColumns(size_t dynamicSize) {
  size_t first = NumFields + kCounts.size() + 2 * dynamicSize;
  return {first, first + 1};
}

/// Row 0 is about no value. It holds the time in `HitNumber`, and the
/// manifest's fingerprint in `Clock`.
inline constexpr size_t kClockRow = 0;

struct ValueRow {
  /// The clock's row if the value has no data.
  size_t row = kClockRow;
  /// The MLIR type of an element.
  std::string dtype;
  /// A dynamic size is -1.
  std::vector<int64_t> shape;
};

struct Probe {
  plan::ProbeInfo info;
  /// A row that is hit whenever the probe is, or the clock's if none can be.
  size_t row = kClockRow;
  /// One for each of `info.values`.
  std::vector<ValueRow> values;
};

struct Manifest {
  /// Returns how many columns a snapshot has.
  size_t countFields() const { return getSizeColumns(numSizes).whole; }

  std::vector<std::string> nameColumns() const {
    std::vector<std::string> fields(kFieldNames.begin(), kFieldNames.end());
    for (Field count : kCounts)
      fields.push_back(fields[count] + "_low");
    for (size_t size = 0; size < numSizes; ++size) {
      fields.push_back("size" + std::to_string(size));
      fields.push_back(fields.back() + "_low");
    }
    std::vector<std::string> names;
    for (const char *snapshot : {"last.", "first_nan.", "first_inf."})
      for (const std::string &field : fields)
        names.push_back(snapshot + field);
    return names;
  }

  /// Returns a hash of the probes that even an `f32` holds exactly.
  uint32_t getFingerprint() const {
    // FNV-1a.
    uint32_t hash = 2166136261;
    for (const Probe &probe : probes)
      for (char byte : probe.info.name + ' ' + std::to_string(probe.row))
        hash = (hash ^ static_cast<uint8_t>(byte)) * 16777619;
    return hash >> 8;
  }

  std::vector<Probe> probes;
  size_t numRows = 1;
  /// The most dynamic sizes that any value has.
  size_t numSizes = 0;
};

} // namespace sonde::table

#endif // SONDE_CONVERSION_LOWERDEBUG_TABLE_H
