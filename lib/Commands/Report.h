//===- Report.h - The report command ----------------------------*- C++ -*-===//

#ifndef SONDE_COMMANDS_REPORT_H
#define SONDE_COMMANDS_REPORT_H

#include "Commands/Fail.h"
#include "Commands/Options.h"
#include "llvm/Support/raw_ostream.h"

namespace sonde::commands {

struct ReportOptions {
  std::string folder;
  ReportFormat format = ReportFormat::Text;
  /// The probed program to take a reproducer from, or nothing.
  std::string program;
};

ExitStatus runReport(const ReportOptions &options, llvm::raw_ostream &out,
                     llvm::raw_ostream &err);

} // namespace sonde::commands

#endif // SONDE_COMMANDS_REPORT_H
