//===- Flags.h - The flags of a run -----------------------------*- C++ -*-===//
//
// `sonde` and the executables that it compiles take the same ones.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_REFERENCE_LAUNCH_FLAGS_H
#define SONDE_REFERENCE_LAUNCH_FLAGS_H

#include "Record/Status.h"
#include "Reference/Launch/Inputs.h"

namespace sonde::launch {

struct RunOptions {
  InputOptions inputs;
  std::string folder;
  unsigned numRepeats = 1;
  /// With 0, OpenMP decides.
  unsigned numThreads = 0;
};

struct Flag {
  /// Each group's commands also take the flags of those before it.
  enum Group : uint8_t { Compiling, Inputs, Running };

  /// Checks the text that was given for the flag, and sets its option.
  record::Status apply(const std::string &text, RunOptions &options) const;

  Group group;
  /// `valueName` is null for a switch, whose text may be empty.
  const char *name, *valueName, *help, *expected;
  bool (*parse)(const std::string &, RunOptions &);
};

const std::vector<Flag> &listFlags();

} // namespace sonde::launch

#endif // SONDE_REFERENCE_LAUNCH_FLAGS_H
