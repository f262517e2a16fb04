//===- TerminalText.cpp - Users' text, made fit for a terminal ------------===//

#include "Verdict/Report/TerminalText.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

std::string sonde::report::quoteForShell(const std::string &path) {
  if (all_of(path, [](char c) {
        return isAlnum(c) || StringRef("/._-").contains(c);
      }))
    return path;
  return "'" + join(split(printable(path), '\''), "'\\''") + "'";
}

std::string sonde::report::describePlace(const plan::ProbeInfo &probe) {
  return probe.file.empty()
             ? "an unknown line"
             : printable(probe.file) + ':' + std::to_string(probe.line);
}
