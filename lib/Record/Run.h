//===- Run.h - What a run records -------------------------------*- C++ -*-===//
//
// docs/run-folder.md says how each of these is stored.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_RECORD_RUN_H
#define SONDE_RECORD_RUN_H

#include "Analysis/Plan/Plan.h"
#include "Record/ElementType.h"
#include "Record/Summary.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sonde::record {

/// Returns the positions of the pre and the post probe of each op with both.
std::vector<std::pair<size_t, size_t>>
pairProbes(const std::vector<const plan::ProbeInfo *> &probes);

/// One of the values of a hit.
struct Observation {
  size_t value = 0;
  const ElementType *type = nullptr;
  std::vector<int64_t> shape;
  std::optional<Summary> summary;
  /// Its dump, relative to the folder, or nothing.
  std::string file;
};

/// Nanoseconds on a thread's clock, which stands still inside probes.
struct Timing {
  int64_t start = 0, duration = 0;
  unsigned thread = 0;
};

struct Hit {
  size_t probe = 0;
  uint64_t number = 0;
  std::optional<std::string> header;
  std::vector<Observation> observations;
  std::optional<Timing> timing;
  /// The step of training, where the runtime counts those.
  std::optional<uint64_t> step = {};
};

/// Over the statistics of several values.
struct Extent {
  void add(const Summary &summary);
  void add(double min, double max);

  std::optional<std::pair<double, double>> range;
  bool sawNan = false;
};

/// Over all of a probe's hits.
struct Totals {
  uint64_t hits = 0;
  /// With and without the timed ops inside this one.
  int64_t nanoseconds = 0, ownNanoseconds = 0;
  Extent extent;
};

/// Where NaNs, or infinities, were first seen.
struct Site {
  enum Origin : uint8_t {
    /// The probe's op made them.
    Op,
    /// They are in an operand, which is an input of the program.
    Input,
    /// They are in an operand, from a constant or an op without a probe.
    Unprobed,
    /// The probe's op received them from another rank.
    OtherRank,
  };
  Origin origin = Op;
  size_t probe = 0, value = 0;
  uint64_t hit = 0;
  /// The count is 0, and the index empty, if the back end did not keep them.
  int64_t count = 0;
  std::vector<int64_t> shape, index;
  std::optional<uint64_t> step = {};
  /// For an op that runs on each shard of its operands, the one that is meant.
  std::optional<uint64_t> shard = {};
};

inline constexpr std::array<std::string_view, 4> kOriginNames = {
    "op", "input", "unprobed", "rank"};

struct FirstNan {
  Site site;
  /// Where the infinity was made that turned into it.
  std::optional<Site> cause;
  /// Nanoseconds since 1970, to order those of several ranks.
  int64_t time = 0;
  /// False for the first NaN that was made, where it is unknown which has left.
  bool hasArrived = true;
  /// If so, it is no NaN but an infinity that became the loss.
  bool isInfinite = false;
  /// The name of the result that it left in, or nothing.
  std::string reached = {};
};

/// What blame finds besides the NaN that it names.
struct Remarks {
  /// For each op whose NaNs did not leave the program, the first that it made.
  std::vector<Site> discarded;
  /// The same for the ops that a table keeps too little to rule out.
  std::vector<Site> undecided;
  /// Where an infinity was made that left the program.
  std::optional<Site> infinity;
  /// Whether a NaN left that no probe had seen.
  bool hasUntracedNan = false;
  /// Whether the program gave a NaN that it does not give with its probes.
  bool hasVanishedNan = false;
};

/// Over the results of one type in one part of a model.
struct ModuleRange {
  std::string modulePath;
  bool isBackward = false;
  const ElementType *type = nullptr;
  /// The largest finite magnitude.
  double largest = 0;
  bool hasNan = false, hasInfinity = false;
};

struct StepRanges {
  uint64_t step = 0;
  std::vector<ModuleRange> modules;
};

/// What the host asked of a GPU, over all the repeats of a program.
struct DeviceTraffic {
  uint64_t repeats = 0, launches = 0, uploads = 0, downloads = 0, syncs = 0;
  uint64_t peakBytes = 0;
};

/// How many values were dumped, and why others were not.
struct DumpCounts {
  uint64_t files = 0, bytes = 0;
  uint64_t overBudget = 0, filtered = 0, unsupported = 0;
};

} // namespace sonde::record

#endif // SONDE_RECORD_RUN_H
