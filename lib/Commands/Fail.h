//===- Fail.h - Ends a command with an error --------------------*- C++ -*-===//

#ifndef SONDE_COMMANDS_FAIL_H
#define SONDE_COMMANDS_FAIL_H

#include "Record/Status.h"
#include "Support/ExitStatus.h"
#include "Support/Printable.h"
#include "llvm/Support/raw_ostream.h"

namespace sonde::commands {

inline ExitStatus fail(const record::Error &error, llvm::raw_ostream &err) {
  if (error.line > 0)
    err << printable(error.file) << ':' << error.line << ": ";
  err << "error: " << printable(error.message) << '\n';
  return ExitStatus::Failure;
}

} // namespace sonde::commands

#endif // SONDE_COMMANDS_FAIL_H
