//===- Main.h - The command line of a compiled program ----------*- C++ -*-===//

#ifndef SONDE_LAUNCH_MAIN_H
#define SONDE_LAUNCH_MAIN_H

#include "Launch/Program.h"

namespace sonde::launch {

/// What `sonde compile` defines for the functions below: `Program::function`,
/// and the text of `Signature::encode`. The program's `malloc` and `free` are
/// renamed to the other two.
inline constexpr const char *kFunctionSymbol = "sondeProgram";
inline constexpr const char *kSignatureSymbol = "sondeSignature";
inline constexpr const char *kAllocateSymbol = "sondeAllocate";
inline constexpr const char *kReleaseSymbol = "sondeRelease";

struct RunSettings {
  std::string folder;
  unsigned numRepeats = 1, numThreads = 0;
  /// From the claim on the folder.
  unsigned launch = 0;
};

/// Runs the program on its target, and leaves a finished run in the folder.
using Runner = record::Status (*)(const Program &program,
                                  const std::vector<record::Array> &inputs,
                                  const RunSettings &settings,
                                  record::Results &results);

/// Returns the exit status, which means what it does for `sonde run`.
int runMain(int argc, char **argv, Runner runner);

} // namespace sonde::launch

#endif // SONDE_LAUNCH_MAIN_H
