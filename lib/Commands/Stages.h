//===- Stages.h - The programs in a file that holds several -----*- C++ -*-===//

#ifndef SONDE_COMMANDS_STAGES_H
#define SONDE_COMMANDS_STAGES_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace sonde::commands {

/// A part of a file, and the number of lines before it.
struct Excerpt {
  /// Returns the text, with as many empty lines in front.
  std::string pad() const {
    return std::string(numLinesBefore, '\n') + text.str();
  }

  llvm::StringRef text;
  size_t numLinesBefore;
};

/// Cuts at each line `// -----`, and leaves out the parts that hold no program.
std::vector<Excerpt> splitAtMarkers(llvm::StringRef text);

/// What `--mlir-print-ir-after-all` and its like print for one pass.
struct Dump {
  /// Such as `After Canonicalizer (canonicalize)`.
  llvm::StringRef title;
  Excerpt program;
  /// The op and its name, if the pass ran on a part of the program and nothing
  /// else was printed.
  std::string part;
};

/// Returns nothing unless `text` is such a log.
std::vector<Dump> findDumps(llvm::StringRef text);

/// Returns the programs after the last pass whose title holds `stage`, or
/// nothing if there is no such pass. Each is a module if there is one, and then
/// the newer form of its parts.
std::vector<std::vector<Dump>> selectStage(const std::vector<Dump> &dumps,
                                           llvm::StringRef stage);

} // namespace sonde::commands

#endif // SONDE_COMMANDS_STAGES_H
