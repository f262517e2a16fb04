//===- ExitStatus.h - How a tool ends ---------------------------*- C++ -*-===//

#ifndef SONDE_SUPPORT_EXITSTATUS_H
#define SONDE_SUPPORT_EXITSTATUS_H

#include <cstdint>

namespace sonde {

enum class ExitStatus : uint8_t { Clean = 0, Finding = 1, Failure = 2 };

} // namespace sonde

#endif // SONDE_SUPPORT_EXITSTATUS_H
