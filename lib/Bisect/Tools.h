//===- Tools.h - Runs passes and programs in other processes ----*- C++ -*-===//

#ifndef SONDE_BISECT_TOOLS_H
#define SONDE_BISECT_TOOLS_H

#include "Record/Status.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <filesystem>
#include <vector>

namespace sonde::bisect {

/// A crash or a hang is then only an error, whose message says which it was.
struct Tools {
  record::Status applyPasses(const std::string &pipeline,
                             const std::filesystem::path &from,
                             const std::filesystem::path &to) const;
  record::Status runProgram(const std::filesystem::path &program,
                            const std::filesystem::path &folder,
                            bool dumpsValues) const;

  /// Each is a program and its first arguments.
  std::vector<std::string> opt, run;
  unsigned timeoutSeconds = 0;
  /// A folder that is removed afterwards.
  std::filesystem::path scratch;
};

/// Returns true if `applyPasses` failed because its pipeline is not valid.
bool isBadPipeline(const record::Error &error);

} // namespace sonde::bisect

#endif // SONDE_BISECT_TOOLS_H
