//===- RunWriter.h - Writes a run folder ------------------------*- C++ -*-===//

#ifndef SONDE_RECORD_RUNWRITER_H
#define SONDE_RECORD_RUNWRITER_H

#include "Record/Run.h"
#include "Record/RunFolder.h"

#include <atomic>
#include <cstdio>
#include <memory>
#include <set>

namespace sonde::record {

/// Only `markLastHit` and `getFolder` are thread-safe. After the first error it
/// writes nothing more, and `complete` returns that error.
class RunWriter {
public:
  /// Replaces this rank's part of `folder`, which the process has claimed with
  /// a `FolderClaim`. `builtins` names the probes that are on.
  Status open(const std::filesystem::path &folder, unsigned launch,
              std::vector<std::string> builtins);

  const std::filesystem::path &getFolder() const { return folder; }

  /// Returns the id of the first. `module` counts the run's modules from 0, and
  /// the probes' sources count from that first one.
  size_t addProbes(size_t module,
                   const std::vector<const plan::ProbeInfo *> &probes);

  /// A hit that says more than that it happened is handed to the system at
  /// once, so that it survives a crash.
  void addHit(const Hit &hit);
  void addStepRanges(const StepRanges &ranges);
  /// Starts the totals anew, for a run that has gone on since they were added.
  void clearTotals();
  void addTotals(size_t probe, const Totals &totals);
  /// Writes a file that belongs to the run. `name` may start with `nan/`.
  Status addFile(const std::string &name, std::string_view text);
  /// Lists a dump as something that the program gave.
  void addResult(std::string name, Observation stored) {
    results.emplace_back(std::move(name), std::move(stored));
  }
  void addGap(std::string what) { gaps.insert(std::move(what)); }
  void setNumSteps(uint64_t count) { numSteps = count; }
  /// Replaces an earlier one, or takes it back.
  void setFirstNan(const std::optional<FirstNan> &nan);
  void setRemarks(Remarks found) { remarks = std::move(found); }
  /// Fails the run, for what someone else could not write into it.
  void addError(const Error &error);

  /// Costs two stores, which reach the file even if the process is killed.
  void markLastHit(size_t probe, uint64_t hit) {
    lastHit[0].store(probe, std::memory_order_relaxed);
    lastHit[1].store(hit, std::memory_order_relaxed);
  }

  void setGoesOn(bool value) { goesOn = value; }
  /// Marks the run as complete, unless the program goes on. Nothing may be
  /// added until `resume`.
  Status complete(const std::optional<DumpCounts> &dumps);
  Status resume();

private:
  struct Lines {
    struct Closer {
      void operator()(std::FILE *file) const { std::fclose(file); }
    };
    std::unique_ptr<std::FILE, Closer> file;
    size_t count = 0;
  };

  struct Unmapper {
    void operator()(void *start) const;
    size_t size;
  };

  void openLines(Lines &lines, const char *name);
  void addLine(Lines &lines, std::string_view line);
  Status writeManifest(bool isComplete, const std::optional<DumpCounts> &dumps);
  Status mapLastHit();
  /// Takes the result of a call of the C library.
  void check(bool isDone);

  std::filesystem::path folder;
  std::vector<std::string> builtins;
  Rank rank;
  unsigned launch = 0;
  bool hasNan = false, goesOn = false;
  Remarks remarks;
  Lines probes, hits, totals, steps;
  std::set<std::string> files, gaps;
  std::vector<std::pair<std::string, Observation>> results;
  std::optional<uint64_t> numSteps;
  std::unique_ptr<void, Unmapper> mapping{nullptr, {}};
  std::atomic<uint64_t> *lastHit = nullptr;
  Status status = Status::success();
};

/// What `sonde run` adds to a run.
struct Results {
  std::vector<std::pair<std::string, Array>> arrays;
  /// The names of those that hold a NaN.
  std::set<std::string> withNan;
  double compileSeconds = 0, runSeconds = 0;
  size_t peakBytes = 0;
  /// The position of the array that is a table of probes.
  std::optional<size_t> table;
  std::optional<DeviceTraffic> traffic;
};

/// `part` holds a run that has been closed.
Status addResults(const std::filesystem::path &part, const Results &results);

} // namespace sonde::record

#endif // SONDE_RECORD_RUNWRITER_H
