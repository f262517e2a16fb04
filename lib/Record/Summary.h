//===- Summary.h - What one hit saw of one value ----------------*- C++ -*-===//
//
// Every back end makes these, and all that judges a run starts from them.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_RECORD_SUMMARY_H
#define SONDE_RECORD_SUMMARY_H

#include <cstdint>
#include <optional>
#include <string>

namespace sonde::record {

/// A complex element counts by its magnitude.
struct Summary {
  enum HashKind : uint8_t {
    /// XXH3 of the elements' bytes, in row-major order.
    Xxh3,
    /// A table's sum over the elements' bits and places.
    Checksum,
    NoHash,
  };

  int64_t countFinite() const { return elements - nans - infinities; }
  /// Returns true if equal hashes would show that the elements are the same.
  bool hasHashLike(const Summary &other) const {
    return hashKind != NoHash && hashKind == other.hashKind;
  }

  int64_t elements = 0, nans = 0, infinities = 0, zeros = 0;
  /// These are of the finite elements, and mean nothing if there is none. The
  /// deviation is the population's.
  double min = 0, max = 0, mean = 0, deviation = 0;
  uint64_t hash = 0;
  HashKind hashKind = NoHash;

  // The rest is for blame, and is not stored.

  /// Where the first of each kind is, in row-major order.
  std::optional<int64_t> nanOffset, infinityOffset;
  /// If so, it says only whether there are NaNs, and whether infinities.
  bool isRough = false;
};

std::string formatHash(uint64_t hash);

} // namespace sonde::record

#endif // SONDE_RECORD_SUMMARY_H
