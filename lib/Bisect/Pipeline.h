//===- Pipeline.h - Takes a pass pipeline apart -----------------*- C++ -*-===//
//
// MLIR's own parser needs every pass to be registered, and those of a user's
// plugin or tool are not loaded into this process.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_BISECT_PIPELINE_H
#define SONDE_BISECT_PIPELINE_H

#include "Record/Status.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <vector>

namespace sonde::bisect {

/// One use of a pass in a pipeline.
struct PassCall {
  llvm::StringRef getName() const;
  bool isInterpreter() const { return getName() == "transform-interpreter"; }

  /// Its name and options.
  std::string text;
  /// The same inside the ops that it is nested under, but for the outermost.
  std::string nested;
  /// The registered pipeline that it is from, or nothing.
  std::string pipeline;
  /// The passes that it needs in the same process, as they load schedules.
  std::vector<std::string> setup;
};

/// Returns the value of an option in the text of a pass, or nothing.
llvm::StringRef findOption(llvm::StringRef pass, llvm::StringRef name);

/// The outer `builtin.module(...)` may be left out.
record::Status splitPipeline(llvm::StringRef text,
                             std::vector<PassCall> &passes);

std::string joinPipeline(llvm::ArrayRef<PassCall> passes);

} // namespace sonde::bisect

#endif // SONDE_BISECT_PIPELINE_H
