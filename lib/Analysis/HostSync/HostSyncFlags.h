//===- HostSyncFlags.h - Spellings of the check's options -------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_HOSTSYNC_HOSTSYNCFLAGS_H
#define SONDE_ANALYSIS_HOSTSYNC_HOSTSYNCFLAGS_H

#include "sonde/Analysis/HostSyncOptions.h"
#include "llvm/Support/CommandLine.h"

namespace sonde::host_sync {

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

} // namespace sonde::host_sync

#endif // SONDE_ANALYSIS_HOSTSYNC_HOSTSYNCFLAGS_H
