//===- Diff.h - The diff command --------------------------------*- C++ -*-===//

#ifndef SONDE_COMMANDS_DIFF_H
#define SONDE_COMMANDS_DIFF_H

#include "Commands/Fail.h"
#include "Commands/Options.h"
#include "llvm/Support/raw_ostream.h"

#include <vector>

namespace sonde::commands {

struct DiffOptions {
  std::string first, second;
  ReportFormat format = ReportFormat::Text;
  std::optional<double> rtol, atol;
  std::vector<std::string> tolerances;
};

ExitStatus runDiff(const DiffOptions &options, llvm::raw_ostream &out,
                   llvm::raw_ostream &err);

} // namespace sonde::commands

#endif // SONDE_COMMANDS_DIFF_H
