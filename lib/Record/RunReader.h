//===- RunReader.h - Reads a run folder -------------------------*- C++ -*-===//

#ifndef SONDE_RECORD_RUNREADER_H
#define SONDE_RECORD_RUNREADER_H

#include "Record/Run.h"
#include "Record/RunFolder.h"

#include <functional>

namespace sonde::record {

struct RecordedProbe : plan::ProbeInfo {
  size_t module = 0;
  /// The header of the last hit that had one.
  std::optional<std::string> header;
  uint64_t headerHit = 0;
  /// In an incomplete run, those of the hits that were recorded.
  Totals totals;
};

struct RecordedResult {
  std::string name;
  Observation stored;
  bool hasNan = false;
};

/// What one process recorded.
struct Run {
  /// Returns the first result that holds a NaN, or null.
  const RecordedResult *findResultWithNan() const;
  /// Returns true if the run looked for NaNs, and found one.
  bool hasNan() const;

  std::filesystem::path folder;
  Rank rank;
  /// False if the program ended before the run was closed.
  bool isComplete = false;
  std::vector<std::string> builtins;
  /// How many steps were watched, where the runtime counts those.
  std::optional<uint64_t> numSteps;
  /// The parts of the program that could not be judged.
  std::vector<std::string> gaps;
  std::vector<RecordedProbe> probes;
  std::optional<FirstNan> firstNan;
  Remarks remarks;
  /// What the program gave and wrote, if the run `keepsResults`.
  std::vector<RecordedResult> results;
  bool keepsResults = false;
  std::optional<DumpCounts> dumps;
  /// It has only its probe and its number.
  std::optional<Hit> lastHit;
};

/// Calls `visit` on each hit, in the order of the file, and keeps none.
Status readRun(const std::filesystem::path &folder, Run &run,
               const std::function<void(const Hit &)> &visit = nullptr);

/// Calls `visit` on the ranges of each step, if the run in `folder` has those.
Status readStepRanges(const std::filesystem::path &folder,
                      const std::function<void(const StepRanges &)> &visit);

/// Returns `folder` if one process wrote it, and else the part of each rank
/// that has one.
std::vector<std::filesystem::path>
findRuns(const std::filesystem::path &folder);

} // namespace sonde::record

#endif // SONDE_RECORD_RUNREADER_H
