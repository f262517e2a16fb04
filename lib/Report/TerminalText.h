//===- TerminalText.h - Users' text, made fit for a terminal ----*- C++ -*-===//

#ifndef SONDE_REPORT_TERMINALTEXT_H
#define SONDE_REPORT_TERMINALTEXT_H

#include "Record/Run.h"
#include "Support/Printable.h"
#include "llvm/ADT/StringRef.h"

namespace sonde {

std::string quoteForShell(const std::string &path);
std::string describePlace(const record::ProbeInfo &probe);

} // namespace sonde

#endif // SONDE_REPORT_TERMINALTEXT_H
