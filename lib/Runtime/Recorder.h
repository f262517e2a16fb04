//===- Recorder.h - Records the hits of one run -----------------*- C++ -*-===//

#ifndef SONDE_RUNTIME_RECORDER_H
#define SONDE_RUNTIME_RECORDER_H

#include "Record/RunWriter.h"
#include "Runtime/Probes/Dumper.h"
#include "Runtime/Probes/NanProbe.h"
#include "Runtime/Probes/StepRanges.h"

#include <deque>

namespace sonde::runtime {

/// Runs the built-in probes, and writes what they and the callbacks found.
class Recorder {
public:
  explicit Recorder(Settings settings);

  record::Status open(const std::filesystem::path &folder, unsigned launch);
  /// No hit of these probes may come before it returns.
  void addModule(std::deque<Probe> &probes);

  /// It is thread-safe. `header` is what the user's callback returned.
  void addHit(const SeenHit &hit, const char *header,
              const std::optional<record::Timing> &timing);

  /// For a table, which is judged as a whole. Its probes count from `firstId`.
  void addFindings(blame::TableFindings findings, size_t firstId,
                   std::optional<uint64_t> step);
  void addRanges(Probe &probe, std::optional<uint64_t> step,
                 const std::vector<record::Observation> &observations);
  /// Dumps something that the program gives, if the dump probe has room.
  record::Status addResult(std::string name, const record::ArrayView &array);

  /// Returns true once a NaN has left the program.
  bool hasFinding();
  /// Completes the folder. Hits are ignored from then on, until `resume`.
  record::Status close();
  record::Status resume();
  bool canDump() { return dumper && dumper->hasRoom(); }

  record::RunWriter writer;
  const Settings settings;
  const bool isTimed;
  /// Whether to say on standard error where a NaN is reported.
  bool announcesNan = false;

private:
  void checkForNan(const SeenHit &hit);
  std::vector<record::Observation> observe(const SeenHit &hit);
  void writeTotals();
  void write(const Probe &probe, record::Hit hit);

  std::mutex mutex;
  std::atomic<bool> isClosed = false;
  std::vector<std::deque<Probe> *> modules;
  std::optional<NanProbe> nanProbe;
  std::optional<Dumper> dumper;
  StepRangeProbe stepRanges{writer};
  /// Whether the folder's totals are out of date.
  std::atomic<bool> hasNewHits = false;
  const bool hasStatistics;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_RECORDER_H
