//===- Frames.h - Source frames in locations --------------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_FRAMES_H
#define SONDE_ANALYSIS_FRAMES_H

#include "mlir/IR/Location.h"

#include <string>
#include <vector>

namespace sonde {

/// One level of a source stack. Line and column are 0 where unknown.
struct Frame {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  /// The function that the line is in, where the location names it.
  std::string function;
  /// The text of the line, where the location holds it.
  std::string text;

  /// Returns true if `file` is `path`, or ends in it at a separator.
  bool isIn(llvm::StringRef path) const;

  /// Returns a location that MLIR can show the source line of.
  mlir::Location getLoc(mlir::MLIRContext *context) const;
};

/// Returns the stack in `loc`, innermost frame first.
std::vector<Frame> getFrames(mlir::Location loc);

/// Returns the innermost frame outside installed packages, generated code and
/// any path that contains one of `libraryPaths`. Returns null if there is none.
const Frame *findUserFrame(llvm::ArrayRef<Frame> frames,
                           llvm::ArrayRef<std::string> libraryPaths = {});

/// Returns the user's frame in `loc`, or failing that the innermost.
Frame getBestFrame(mlir::Location loc,
                   llvm::ArrayRef<std::string> libraryPaths = {});

} // namespace sonde

#endif // SONDE_ANALYSIS_FRAMES_H
