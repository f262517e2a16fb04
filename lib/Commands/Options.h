//===- Options.h - Options that several commands take -----------*- C++ -*-===//

#ifndef SONDE_COMMANDS_OPTIONS_H
#define SONDE_COMMANDS_OPTIONS_H

#include "Reference/Launch/Flags.h"

namespace sonde::commands {

/// What to run, and on what.
struct ProgramOptions : launch::RunOptions {
  /// Returns every file that a run on `loaded` has read.
  std::vector<std::filesystem::path>
  listFiles(const launch::Inputs &loaded) const {
    std::vector<std::filesystem::path> files = loaded.files;
    files.insert(files.end(), programs.begin(), programs.end());
    files.insert(files.end(), libraries.begin(), libraries.end());
    return files;
  }

  std::vector<std::string> programs;
  std::string entry;
  std::vector<std::string> libraries;
};

enum class ReportFormat : uint8_t { Text, Json, Html, Perfetto };

} // namespace sonde::commands

#endif // SONDE_COMMANDS_OPTIONS_H
