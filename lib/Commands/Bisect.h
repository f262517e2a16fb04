//===- Bisect.h - The bisect command ----------------------------*- C++ -*-===//

#ifndef SONDE_COMMANDS_BISECT_H
#define SONDE_COMMANDS_BISECT_H

#include "Commands/Fail.h"
#include "Commands/Options.h"
#include "llvm/Support/raw_ostream.h"

namespace sonde::commands {

/// The reproducer goes into the folder.
struct BisectOptions : ProgramOptions {
  /// One of these is empty: the passes, or the path of their dumps.
  std::string pipeline, stages;
  ReportFormat format = ReportFormat::Text;
  std::optional<double> rtol, atol;
  unsigned timeoutSeconds = 0;
  /// The path of `sonde`, and the tool that runs passes, by default
  /// `sonde opt`.
  std::string self, opt;
  std::vector<std::string> passPlugins, dialectPlugins;
  /// A command that runs each stage, or nothing.
  std::string runner;
  unsigned numInputs = 0, reduceSeconds = 0;
};

ExitStatus runBisect(const BisectOptions &options, llvm::raw_ostream &out,
                     llvm::raw_ostream &err);

} // namespace sonde::commands

#endif // SONDE_COMMANDS_BISECT_H
