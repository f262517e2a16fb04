//===- Run.h - The run command ----------------------------------*- C++ -*-===//

#ifndef SONDE_COMMANDS_RUN_H
#define SONDE_COMMANDS_RUN_H

#include "Commands/Fail.h"
#include "Commands/Options.h"
#include "llvm/Support/raw_ostream.h"

#include <vector>

namespace sonde::commands {

struct RunOptions : ProgramOptions {
  /// The built-in probes, and the runtime's other options by name.
  std::vector<std::string> probes;
  std::vector<std::pair<std::string, std::string>> runtimeOptions;
};

/// Compiles the programs as one, runs it, and writes a run folder. Prints what
/// that holds to `out`, and errors to `err`.
ExitStatus runProgram(const RunOptions &options, llvm::raw_ostream &out,
                      llvm::raw_ostream &err);

} // namespace sonde::commands

#endif // SONDE_COMMANDS_RUN_H
