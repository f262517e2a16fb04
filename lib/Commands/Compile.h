//===- Compile.h - The compile command --------------------------*- C++ -*-===//

#ifndef SONDE_COMMANDS_COMPILE_H
#define SONDE_COMMANDS_COMPILE_H

#include "Commands/Fail.h"
#include "Execution/Executable.h"

namespace sonde {

struct CompileOptions {
  std::vector<std::string> programs, libraries, probes;
  std::string entry;
  int64_t seed = 0;
  ExecutableOptions executable;
};

/// Compiles the programs as one, into an executable that writes a run folder.
ExitStatus runCompile(const CompileOptions &options, llvm::raw_ostream &err);

} // namespace sonde

#endif // SONDE_COMMANDS_COMPILE_H
