//===- Run.h - What a run records -------------------------------*- C++ -*-===//
//
// docs/run-folder.md says how each of these is stored.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_RECORD_RUN_H
#define SONDE_RECORD_RUN_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sonde::record {

/// A value that a probe observes.
struct ValueInfo {
  /// The MLIR type.
  std::string type;
  /// The trace's name for the value, or nothing.
  std::string variable;
  /// Whether the op reads its elements, and whether it defines them. Neither
  /// holds for memory that is only allocated.
  bool isRead = false, isWritten = false;
  /// The post probes of the ops that may have computed its elements.
  std::vector<size_t> sources;
  /// The nearest probed values that it may be or come from, copies too. Each is
  /// a post probe and one of its values.
  std::vector<std::pair<size_t, size_t>> makers;
  /// For a result, the primitive that computes it, if the op has several.
  std::string prim;
  /// The argument of the program that its elements may be copies of.
  std::string input;
};

/// How an op's outputs depend on its operands.
enum class Dependence : uint8_t {
  Any,
  /// Each element on those at its place, as NumPy broadcasts them.
  Elementwise,
  /// Each element is a copy of one.
  Copy,
};

/// How a value leaves the program. The lowering of probes adds one for each
/// exit, after the user's. Only blame sees those.
enum class Exit : uint8_t {
  None,
  /// As a result, or on its way to a print, a call or memory.
  Value,
  /// In memory, which may also hold what it held before.
  Memory,
};

struct ProbeInfo {
  bool isExit() const { return exit != Exit::None; }

  /// Returns true for what the op defines, in a post probe, or else reads.
  bool isSubject(size_t value) const {
    return isPost ? values[value].isWritten : values[value].isRead;
  }

  std::string name, op;
  bool isPost = false;
  std::string file;
  unsigned line = 0, column = 0;
  /// The text of that line, and the op's place in its trace, where known.
  std::string code, traceFile;
  unsigned traceLine = 0;
  Dependence dependence = Dependence::Any;
  /// Whether the first operand chooses between the other two, by element.
  bool selects = false;
  Exit exit = Exit::None;
  /// A hash of the op's constants, or nothing if they are not known.
  std::string signature;
  /// The op's results come first, then its operands.
  std::vector<ValueInfo> values;
  size_t numResults = 0;
};

/// Returns the positions of the pre and the post probe of each op with both.
std::vector<std::pair<size_t, size_t>>
pairProbes(const std::vector<const ProbeInfo *> &probes);

/// Of a complex value's magnitudes. The last four are of the finite elements,
/// and mean nothing if there is none.
struct Statistics {
  int64_t countFinite() const { return elements - nans - infinities; }

  int64_t elements = 0, nans = 0, infinities = 0, zeros = 0;
  double min = 0, max = 0, mean = 0, deviation = 0;
  /// Of the elements' bytes, in row-major order.
  uint64_t hash = 0;
  /// A table's hash is another function, which compares only with its like.
  bool isChecksum = false;
};

std::string formatHash(uint64_t hash);

/// What one hit saw of one value.
struct Observation {
  size_t value = 0;
  std::string dtype;
  std::vector<int64_t> shape;
  std::optional<Statistics> statistics;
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
};

/// Over the statistics of several values.
struct Extent {
  void add(const Statistics &statistics);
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
  };
  Origin origin = Op;
  size_t probe = 0, value = 0;
  uint64_t hit = 0;
  int64_t count = 0;
  std::vector<int64_t> shape, index;
};

struct FirstNan {
  Site site;
  /// Where the infinity was made that turned into it.
  std::optional<Site> cause;
  /// Nanoseconds since 1970, to order those of several ranks.
  int64_t time = 0;
  /// False for the first NaN that was made, where it is unknown which has left.
  bool hasArrived = true;
};

/// What blame finds besides the NaN that it names.
struct Remarks {
  /// For each op whose NaNs did not leave the program, the first that it made.
  std::vector<Site> discarded;
  /// Where an infinity was made that left the program.
  std::optional<Site> infinity;
  /// Whether a NaN left that no probe had seen.
  bool hasUntracedNan = false;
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
