//===- ExitStatus.h - How a command ends ------------------------*- C++ -*-===//

#ifndef SONDE_COMMANDS_EXITSTATUS_H
#define SONDE_COMMANDS_EXITSTATUS_H

#include <cstdint>

namespace sonde {

enum class ExitStatus : uint8_t { Clean = 0, Finding = 1, Failure = 2 };

} // namespace sonde

#endif // SONDE_COMMANDS_EXITSTATUS_H
