//===- HostSyncOptions.h - Options of the host-sync check -------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_HOSTSYNCOPTIONS_H
#define SONDE_ANALYSIS_HOSTSYNCOPTIONS_H

#include "llvm/Support/CommandLine.h"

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
};

/// The spellings of the enums on a command line.
inline llvm::cl::ValuesClass getSyncLevelValues() {
  return llvm::cl::values(
      clEnumValN(SyncLevel::Off, "0", "Do nothing"),
      clEnumValN(SyncLevel::Warn, "1", "Warn"),
      clEnumValN(SyncLevel::Error, "2", "Report every sync, then fail"),
      clEnumValN(SyncLevel::Off, "off", "The same as 0"),
      clEnumValN(SyncLevel::Warn, "warn", "The same as 1"),
      clEnumValN(SyncLevel::Error, "error", "The same as 2"));
}

inline llvm::cl::ValuesClass getExternalResultsValues() {
  return llvm::cl::values(
      clEnumValN(ExternalResults::Arguments, "arguments",
                 "On the device if an argument is"),
      clEnumValN(ExternalResults::Host, "host", "On the host"),
      clEnumValN(ExternalResults::Device, "device", "On the device"));
}

} // namespace sonde

#endif // SONDE_ANALYSIS_HOSTSYNCOPTIONS_H
