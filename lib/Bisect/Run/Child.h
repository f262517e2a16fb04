//===- Child.h - Does some work in a process of its own ---------*- C++ -*-===//

#ifndef SONDE_BISECT_RUN_CHILD_H
#define SONDE_BISECT_RUN_CHILD_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <filesystem>
#include <string>
#include <vector>

namespace sonde::bisect {

struct Child {
  /// Forks, and waits until `work` has returned the child's exit status.
  /// Whatever the child has started ends with it.
  void run(llvm::function_ref<int()> work);
  /// The first word is the program's path.
  void execute(const std::vector<std::string> &words);

  /// Where its two streams go.
  std::filesystem::path output, errors;
  /// For each, 0 is no limit.
  unsigned timeoutSeconds = 0;
  double cpuLimit = 0;

  /// It is negative after a signal.
  int status = 0;
  /// Unless the status is 0, what went wrong.
  std::string failure;
  double cpuSeconds = 0;
};

/// Returns nothing for a file that cannot be read.
std::string readWhole(const std::filesystem::path &path);

} // namespace sonde::bisect

#endif // SONDE_BISECT_RUN_CHILD_H
