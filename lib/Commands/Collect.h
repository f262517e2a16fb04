//===- Collect.h - The collect command --------------------------*- C++ -*-===//

#ifndef SONDE_COMMANDS_COLLECT_H
#define SONDE_COMMANDS_COLLECT_H

#include "Commands/Fail.h"

namespace sonde::commands {

struct CollectOptions {
  std::string manifest, table, folder;
};

/// Writes the run folder that a returned table stands for, and prints what it
/// found to `out`.
ExitStatus runCollect(const CollectOptions &options, llvm::raw_ostream &out,
                      llvm::raw_ostream &err);

} // namespace sonde::commands

#endif // SONDE_COMMANDS_COLLECT_H
