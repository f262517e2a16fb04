//===- Frames.h - Source frames in locations --------------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_FRAMES_H
#define SONDE_ANALYSIS_FRAMES_H

#include "sonde/Analysis/Frame.h"

#include <vector>

namespace sonde {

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
