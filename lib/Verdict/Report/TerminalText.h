//===- TerminalText.h - Users' text, made fit for a terminal ----*- C++ -*-===//

#ifndef SONDE_VERDICT_REPORT_TERMINALTEXT_H
#define SONDE_VERDICT_REPORT_TERMINALTEXT_H

#include "Record/Run.h"
#include "Support/Printable.h"
#include "llvm/ADT/StringRef.h"

namespace sonde::report {

std::string quoteForShell(const std::string &path);
std::string describePlace(const plan::ProbeInfo &probe);

} // namespace sonde::report

#endif // SONDE_VERDICT_REPORT_TERMINALTEXT_H
