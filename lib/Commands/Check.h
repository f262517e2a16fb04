//===- Check.h - The check command ------------------------------*- C++ -*-===//

#ifndef SONDE_COMMANDS_CHECK_H
#define SONDE_COMMANDS_CHECK_H

#include "Commands/Fail.h"
#include "sonde/Analysis/HostSyncOptions.h"
#include "llvm/Support/raw_ostream.h"

namespace sonde::commands {

enum class CheckFormat : uint8_t { Text, Json, Sarif, Html };

struct CheckOptions {
  std::vector<std::string> inputs;
  SyncLevel level = SyncLevel::Warn;
  CheckFormat format = CheckFormat::Text;
  HostSyncOptions analysis;
  /// The baseline to compare with, and the one to write. Either may be empty.
  std::string baseline, newBaseline;
  /// As in `LoadOptions`.
  std::string tool, stage;
  bool splitsInput = false;
  /// A recorded run gets whole diagnostics too, in place of its overview.
  bool showsAll = false;
};

/// Checks each input for host syncs. Prints the report to `out`, and to `err`
/// whatever kept it from being complete.
ExitStatus runCheck(const CheckOptions &options, llvm::raw_ostream &out,
                    llvm::raw_ostream &err);

} // namespace sonde::commands

#endif // SONDE_COMMANDS_CHECK_H
