//===- Compile.h - The compile command --------------------------*- C++ -*-===//

#ifndef SONDE_COMMANDS_COMPILE_H
#define SONDE_COMMANDS_COMPILE_H

#include "Commands/Fail.h"
#include "Reference/Execution/Executable.h"

namespace sonde::commands {

struct CompileOptions {
  std::vector<std::string> programs, libraries, probes;
  std::string entry;
  int64_t seed = 0;
  execution::ExecutableOptions executable;
};

/// Compiles the programs as one, into an executable that writes a run folder.
ExitStatus runCompile(const CompileOptions &options, llvm::raw_ostream &err);

} // namespace sonde::commands

#endif // SONDE_COMMANDS_COMPILE_H
