//===- Failure.h - Ends a program that cannot go on -------------*- C++ -*-===//

#ifndef SONDE_RUNTIME_FAILURE_H
#define SONDE_RUNTIME_FAILURE_H

#include <string>

namespace sonde::runtime {

/// Reports a failure that the program has no way to hear of, and exits with
/// status 2. The run stays incomplete.
[[noreturn]] void fail(const std::string &message);

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_FAILURE_H
