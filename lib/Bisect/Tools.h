//===- Tools.h - Runs passes in other processes -----------------*- C++ -*-===//

#ifndef SONDE_BISECT_TOOLS_H
#define SONDE_BISECT_TOOLS_H

#include "Bisect/Pipeline.h"

#include <filesystem>

namespace sonde::bisect {

/// A crash or a hang is then only an error, whose message says which it was.
struct Tools {
  record::Status applyPasses(llvm::ArrayRef<PassCall> passes,
                             const std::filesystem::path &from,
                             const std::filesystem::path &to) const;
  /// Keeps what the program writes to its two streams, if asked to.
  record::Status execute(const std::vector<std::string> &words,
                         std::string *output = nullptr,
                         std::string *errors = nullptr) const;

  /// Each is a program and its first arguments: the tool that runs passes, and
  /// `sonde run`.
  std::vector<std::string> opt, run;
  unsigned timeoutSeconds = 0;
  /// A folder that is removed afterwards.
  std::filesystem::path scratch;
};

} // namespace sonde::bisect

#endif // SONDE_BISECT_TOOLS_H
