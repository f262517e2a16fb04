//===- LoggedStages.h - The stages in a log or tree of dumps ----*- C++ -*-===//

#ifndef SONDE_COMMANDS_LOGGEDSTAGES_H
#define SONDE_COMMANDS_LOGGEDSTAGES_H

#include "Bisect/Pipeline.h"
#include "Commands/Stages.h"

#include <filesystem>

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace sonde::commands {

class LoggedStages {
public:
  /// `path` is what `--mlir-print-ir-after-all` printed, or the folder of
  /// `--mlir-print-ir-tree-dir`.
  record::Status open(const std::filesystem::path &path,
                      mlir::MLIRContext *context);

  /// Returns the pass of each dump. A log does not have their options.
  std::vector<bisect::PassCall> listPasses() const;
  /// Writes the program after the pass of that number, from 1. A dump of one
  /// function takes that function's place in the stage that was written last,
  /// which at first is `previous`.
  record::Status write(size_t number, const std::filesystem::path &file);

  std::filesystem::path previous;

private:
  std::string text;
  std::vector<Dump> dumps;
};

} // namespace sonde::commands

#endif // SONDE_COMMANDS_LOGGEDSTAGES_H
