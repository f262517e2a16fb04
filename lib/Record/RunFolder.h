//===- RunFolder.h - What a run leaves on disk ------------------*- C++ -*-===//
//
// The one place that reads and writes run folders. docs/run-folder.md defines
// the format.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_RECORD_RUNFOLDER_H
#define SONDE_RECORD_RUNFOLDER_H

#include "Record/Array.h"
#include "Record/Status.h"

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sonde::record {

inline constexpr int kFormatVersion = 1;

/// A value that a probe observes.
struct ValueInfo {
  /// The MLIR type.
  std::string type;
  /// The trace's name for the value, or nothing.
  std::string variable;
};

struct ProbeInfo {
  std::string name, op;
  bool isPost = false;
  std::string file;
  unsigned line = 0, column = 0;
  /// The op's results come first, then its operands.
  std::vector<ValueInfo> values;
  size_t numResults = 0;
};

/// Fails if `folder` holds anything but a run.
Status checkIsWritable(const std::filesystem::path &folder);

/// Writes a run folder. It is not thread-safe. After the first error it writes
/// nothing more, and `close` returns that error.
class RunWriter {
public:
  /// Creates `folder`, or replaces the run in it. It refuses a folder that
  /// holds anything but a run.
  Status open(const std::filesystem::path &folder);

  /// Returns the probe's id. `module` counts the run's modules from 0.
  size_t addProbe(size_t module, const ProbeInfo &probe);
  void addHit(size_t probe, uint64_t hit, const char *header);

  /// Hands what was added to the system, so that it survives a crash.
  void flush();

  /// Marks the run as complete.
  Status close();

private:
  struct Closer {
    void operator()(std::FILE *file) const { std::fclose(file); }
  };
  using File = std::unique_ptr<std::FILE, Closer>;

  Status writeManifest(bool complete);
  Status check(bool succeeded);

  std::filesystem::path folder;
  File probes, hits;
  size_t numProbes = 0, numHits = 0;
  Status status;
};

/// What `sonde run` adds to a run.
struct Results {
  std::vector<std::pair<std::string, Array>> arrays;
  double compileSeconds = 0, runSeconds = 0;
  size_t peakBytes = 0;
};

/// `folder` holds a run that has been closed.
Status addResults(const std::filesystem::path &folder, const Results &results);

struct RecordedProbe {
  size_t module = 0;
  std::string name, op, file;
  unsigned line = 0;
  std::vector<std::string> types;
  /// The header of the last hit that had one.
  std::optional<std::string> header;
  uint64_t headerHit = 0;
};

struct Run {
  /// False if the program ended before the run was closed.
  bool isComplete = false;
  std::vector<RecordedProbe> probes;
};

Status readRun(const std::filesystem::path &folder, Run &run);

} // namespace sonde::record

#endif // SONDE_RECORD_RUNFOLDER_H
