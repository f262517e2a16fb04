//===- HostSyncOptions.h - Options of the host-sync check -------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_HOSTSYNCOPTIONS_H
#define SONDE_ANALYSIS_HOSTSYNCOPTIONS_H

#include <cstdint>
#include <string>
#include <vector>

namespace sonde {

/// What to do about a sync.
enum class SyncLevel : uint8_t { Off, Warn, Error };

/// Where a function with no body returns tensors.
enum class ExternalResults : uint8_t { Arguments, Host, Device };

struct HostSyncOptions {
  /// Rules files, which take precedence over the built-in rules.
  std::vector<std::string> ruleFiles;
  /// Files that list intended syncs.
  std::vector<std::string> waiverFiles;
  /// The target-dependent cases that count as syncs.
  std::vector<std::string> targetCases;
  /// Parts of paths that mark a frame as a library's.
  std::vector<std::string> libraryPaths;
  /// Check a trace that names only the CPU as if moved to an accelerator.
  bool moveCpuTraces = true;
  ExternalResults externalResults = ExternalResults::Arguments;
  /// Read the source files that locations name, for the waivers in comments.
  bool readSources = true;
  /// The folder that their relative paths start from; by default, the current.
  std::string sourceRoot;
};

} // namespace sonde

#endif // SONDE_ANALYSIS_HOSTSYNCOPTIONS_H
