//===- Options.h - Options that several commands take -----------*- C++ -*-===//

#ifndef SONDE_COMMANDS_OPTIONS_H
#define SONDE_COMMANDS_OPTIONS_H

#include <cstdint>
#include <string>
#include <vector>

namespace sonde {

/// What to run, and on what.
struct ProgramOptions {
  std::vector<std::string> programs;
  std::string entry;
  std::vector<std::string> inputs, libraries;
  bool fillsRandomly = false;
  int64_t seed = 0;
};

enum class ReportFormat : uint8_t { Text, Json, Html, Perfetto };

} // namespace sonde

#endif // SONDE_COMMANDS_OPTIONS_H
