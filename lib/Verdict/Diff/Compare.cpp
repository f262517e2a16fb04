//===- Compare.cpp - Compares two recorded values -------------------------===//

#include "Verdict/Diff/Compare.h"
#include "Record/Npy.h"
#include "Record/Scans/Elements.h"
#include "Record/Scans/Scans.h"
#include "Record/Scans/Summarize.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cmath>
#include <cstring>
#include <fstream>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;
using scans::kBlockSize;

/// Masks hold numbers this large, which say nothing of the rest.
static constexpr double kMaxTypical = 1e4;

static record::Status findElements(const std::filesystem::path &path,
                                   const record::Observation &seen,
                                   int64_t &offset, int64_t &bytes) {
  bytes = -1;
  if (seen.type->isStorable())
    bytes = record::countBytes(*seen.type, seen.shape).value_or(-1);
  return record::findNpyData(path, bytes, offset);
}

record::Status diff::addSummary(const std::filesystem::path &folder,
                                record::Observation &seen) {
  std::string path = folder / seen.file;
  int64_t offset = 0, bytes = 0;
  SONDE_RETURN_IF_FAILED(findElements(path, seen, offset, bytes));
  // A large file is mapped, and not read.
  auto file = MemoryBuffer::getFileSlice(path, bytes, offset);
  if (!file)
    return record::Error{"cannot read '" + path +
                         "': " + file.getError().message()};
  seen.summary = scans::summarize(record::ArrayView::getRowMajor(
      *seen.type, (*file)->getBufferStart(), seen.shape));
  return record::Status::success();
}

namespace {
/// Reads a dump in blocks of numbers. A complex element is two.
class NumberStream {
public:
  explicit NumberStream(StoredValue value)
      : path(value.folder / value.seen.file), seen(value.seen),
        reader(*seen.type->number) {}

  record::Status open();
  void rewind() {
    file.seekg(offset);
    remaining = total;
  }
  /// Returns how many numbers it has read.
  int64_t read();
  bool hasSameBytes(const NumberStream &other, int64_t index) const {
    return width == other.width &&
           std::memcmp(&bytes[index * width], &other.bytes[index * width],
                       width) == 0;
  }
  record::Status getStatus() const {
    return file ? record::Status::success()
                : record::Error{"cannot read '" + path.string() + "'"};
  }

  double numbers[kBlockSize];

private:
  std::filesystem::path path;
  const record::Observation &seen;
  scans::ElementReader reader;
  std::ifstream file;
  int64_t offset = 0, width = 0, total = 0, remaining = 0;
  alignas(double) char bytes[kBlockSize * sizeof(double)];
};
} // namespace

record::Status NumberStream::open() {
  int64_t size = 0;
  SONDE_RETURN_IF_FAILED(findElements(path, seen, offset, size));
  width = seen.type->number->bytes;
  total = size / width;
  file.open(path, std::ios::binary);
  rewind();
  return getStatus();
}

int64_t NumberStream::read() {
  int64_t count = std::min<int64_t>(remaining, kBlockSize);
  remaining -= count;
  if (!file.read(bytes, count * width))
    return 0;
  if (float narrow[kBlockSize];
      const float *floats = reader.readFloats(bytes, count, narrow))
    std::copy_n(floats, count, numbers);
  else
    reader.readMagnitudes(bytes, count, numbers);
  return count;
}

static double getDistance(double first, double second) {
  if (first == second || (std::isnan(first) && std::isnan(second)))
    return 0;
  return std::isfinite(first) && std::isfinite(second)
             ? std::abs(first - second)
             : INFINITY;
}

namespace {
/// Adds up the errors of pairs of numbers.
struct ErrorTally {
  /// Returns true if this pair is the worst so far.
  bool add(double first, double second, double distance) {
    if (distance == 0)
      return false;
    double size = std::isfinite(first) ? std::abs(first) : 0;
    bool isOut = distance > absolute + relative * size;
    result.count += isOut;
    result.absolute = std::max(result.absolute, distance);
    result.relative = std::max(result.relative, distance / size);
    if (std::pair(isOut, distance) <= worst)
      return false;
    worst = {isOut, distance};
    result.first = first;
    result.second = second;
    return true;
  }

  Comparison &result;
  double relative, absolute;
  std::pair<bool, double> worst = {false, 0};
};
} // namespace

/// Returns the root of the mean square of the typical numbers.
static double measureScale(NumberStream &stream) {
  double squares = 0;
  int64_t count = 0;
  while (int64_t size = stream.read()) {
    for (double number : ArrayRef(stream.numbers, size)) {
      bool isTypical = std::abs(number) < kMaxTypical;
      squares += isTypical ? number * number : 0;
      count += isTypical;
    }
  }
  stream.rewind();
  return std::sqrt(squares / std::max<int64_t>(count, 1));
}

static record::Status compareElements(StoredValue first, StoredValue second,
                                      Tolerance tolerance, double minScale,
                                      Comparison &result) {
  NumberStream lhs(first), rhs(second);
  for (NumberStream *stream : {&lhs, &rhs})
    SONDE_RETURN_IF_FAILED(stream->open());
  result.scale = measureScale(lhs);
  ErrorTally tally{result, tolerance.relative,
                   tolerance.getAbsolute(std::max(result.scale, minScale))};
  bool areIntegers =
      first.seen.type->isInteger() && first.seen.type == second.seen.type;
  int64_t start = 0, worst = 0;
  double errorSquares = 0;
  for (int64_t size = 0; (size = std::min(lhs.read(), rhs.read()));
       start += size) {
    for (int64_t index = 0; index < size; ++index) {
      double number = lhs.numbers[index],
             distance = getDistance(number, rhs.numbers[index]);
      // A double does not hold all the digits of a large integer.
      if (areIntegers && distance == 0 && !lhs.hasSameBytes(rhs, index))
        distance = 1;
      if (tally.add(number, rhs.numbers[index], distance))
        worst = start + index;
      if (distance > 0) {
        double share =
            distance / (std::abs(number) >= kMaxTypical && std::isfinite(number)
                            ? std::abs(number)
                            : result.scale);
        errorSquares += share * share;
      }
    }
  }
  result.overall = std::sqrt(errorSquares / std::max<int64_t>(start, 1));
  result.outcome = result.count > 0      ? Comparison::Different
                   : result.absolute > 0 ? Comparison::Close
                                         : Comparison::Identical;
  if (result.absolute > 0)
    result.index = record::unravel(
        worst / (first.seen.type->isComplex() ? 2 : 1), second.seen.shape);
  SONDE_RETURN_IF_FAILED(lhs.getStatus());
  return rhs.getStatus();
}

static void compareStatistics(const record::Observation &firstSeen,
                              const record::Observation &secondSeen,
                              Tolerance tolerance, double minScale,
                              Comparison &result) {
  const record::Summary &first = *firstSeen.summary,
                        &second = *secondSeen.summary;
  result.basis = Comparison::Statistics;
  double size = std::hypot(first.mean, first.deviation);
  result.scale = size < kMaxTypical ? size : 0;
  ErrorTally tally{result, tolerance.relative,
                   tolerance.getAbsolute(std::max(result.scale, minScale))};
  for (auto [name, field] : {std::pair("NaN count", &record::Summary::nans),
                             {"infinity count", &record::Summary::infinities}})
    if (first.*field != second.*field &&
        tally.add(first.*field, second.*field, INFINITY))
      result.statistic = name;
  for (auto [name, field] : {std::pair("min", &record::Summary::min),
                             {"max", &record::Summary::max}})
    if (tally.add(first.*field, second.*field,
                  getDistance(first.*field, second.*field)))
      result.statistic = name;
  // Another back end's sums have been added up in another order, and maybe in
  // `f32`.
  double sumError = first.hashKind == record::Summary::Xxh3 &&
                            second.hashKind == record::Summary::Xxh3
                        ? 0
                        : 1e-5;
  // Elements within the tolerance move these by as much as their size allows.
  for (auto [name, field] : {std::pair("mean", &record::Summary::mean),
                             {"std", &record::Summary::deviation}}) {
    ErrorTally loose = tally;
    loose.relative = 0;
    loose.absolute += std::max(tolerance.relative, sumError) * size;
    if (loose.add(first.*field, second.*field,
                  getDistance(first.*field, second.*field)))
      result.statistic = name;
    tally.worst = loose.worst;
  }
  result.overall = result.absolute > 0 ? result.absolute / size : 0;
  bool mustBeSame = firstSeen.type == secondSeen.type &&
                    first.hasHashLike(second) && tally.relative == 0 &&
                    tolerance.absolute == 0;
  if (result.count == 0 && mustBeSame)
    result.statistic = "hash";
  result.outcome = result.count > 0 || mustBeSame ? Comparison::Different
                                                  : Comparison::Undecided;
  result.count = 0;
}

static bool haveSameSizes(std::vector<int64_t> first,
                          std::vector<int64_t> second) {
  llvm::erase(first, 1);
  llvm::erase(second, 1);
  return first == second;
}

record::Status diff::compare(StoredValue first, StoredValue second,
                             Tolerance tolerance, double minScale,
                             Comparison &result) {
  const record::Observation &lhs = first.seen, &rhs = second.seen;
  bool hasStatistics = lhs.summary && rhs.summary;
  result = {};
  if (!haveSameSizes(lhs.shape, rhs.shape) ||
      lhs.type->isComplex() != rhs.type->isComplex()) {
    result.outcome = Comparison::Different;
    result.basis = Comparison::Shapes;
    result.absolute = result.relative = result.overall = INFINITY;
  } else if (hasStatistics && lhs.type == rhs.type &&
             lhs.summary->hasHashLike(*rhs.summary) &&
             lhs.summary->hash == rhs.summary->hash) {
    result.outcome = Comparison::Identical;
  } else if (!lhs.file.empty() && !rhs.file.empty()) {
    return compareElements(first, second, tolerance, minScale, result);
  } else if (hasStatistics) {
    compareStatistics(lhs, rhs, tolerance, minScale, result);
  }
  return record::Status::success();
}
