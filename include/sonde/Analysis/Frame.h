//===- Frame.h - One level of a source stack --------------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_FRAME_H
#define SONDE_ANALYSIS_FRAME_H

#include "mlir/IR/Location.h"

#include <string>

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

} // namespace sonde

#endif // SONDE_ANALYSIS_FRAME_H
