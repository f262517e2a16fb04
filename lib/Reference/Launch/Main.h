//===- Main.h - The command line of a compiled program ----------*- C++ -*-===//

#ifndef SONDE_REFERENCE_LAUNCH_MAIN_H
#define SONDE_REFERENCE_LAUNCH_MAIN_H

#include "Reference/Launch/Flags.h"
#include "Reference/Launch/Program.h"

namespace sonde::launch {

/// What `sonde compile` defines for the functions below: `Program::function`,
/// and the text of `Signature::encode`. The program's `malloc` and `free` are
/// renamed to the other two.
inline constexpr const char *kFunctionSymbol = "sondeProgram";
inline constexpr const char *kSignatureSymbol = "sondeSignature";
inline constexpr const char *kAllocateSymbol = "sondeAllocate";
inline constexpr const char *kReleaseSymbol = "sondeRelease";

/// Runs the program on its target, and leaves a finished run in the folder.
/// `launch` comes from the claim on that.
using Runner = record::Status (*)(const Program &program,
                                  const std::vector<record::Array> &inputs,
                                  const RunOptions &options, unsigned launch,
                                  record::Results &results);

/// Returns the exit status, which means what it does for `sonde run`.
int runMain(int argc, char **argv, Runner runner);

} // namespace sonde::launch

#endif // SONDE_REFERENCE_LAUNCH_MAIN_H
