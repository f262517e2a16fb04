//===- Failure.h - Ends a program that cannot go on -------------*- C++ -*-===//

#ifndef SONDE_RUNTIME_FAILURE_H
#define SONDE_RUNTIME_FAILURE_H

#include "sonde/Runtime/Runtime.h"

#include <string>

namespace sonde::runtime {

/// Reports a failure that the program has no way to hear of, and exits with
/// status 2. The run stays incomplete.
[[noreturn]] void fail(const std::string &message);

} // namespace sonde::runtime

/// The entry point that `kernels::kFailSymbol` names.
extern "C" [[noreturn]] SONDE_API void
sonde_fail_v1(const char *texts, int64_t count, int64_t first, int64_t second);

#endif // SONDE_RUNTIME_FAILURE_H
