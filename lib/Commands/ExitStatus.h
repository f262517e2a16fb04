//===- ExitStatus.h - How a command ends ------------------------*- C++ -*-===//

#ifndef SONDE_COMMANDS_EXITSTATUS_H
#define SONDE_COMMANDS_EXITSTATUS_H

#include "Record/Status.h"
#include "llvm/Support/raw_ostream.h"

namespace sonde {

enum class ExitStatus : uint8_t { Clean = 0, Finding = 1, Failure = 2 };

inline ExitStatus fail(const record::Error &error, llvm::raw_ostream &err) {
  if (error.line > 0)
    err << error.file << ':' << error.line << ": ";
  err << "error: " << error.message << '\n';
  return ExitStatus::Failure;
}

} // namespace sonde

#endif // SONDE_COMMANDS_EXITSTATUS_H
