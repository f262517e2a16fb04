//===- Program.h - Calls compiled code, and stores its results --*- C++ -*-===//

#ifndef SONDE_REFERENCE_LAUNCH_PROGRAM_H
#define SONDE_REFERENCE_LAUNCH_PROGRAM_H

#include "Record/RunWriter.h"
#include "Reference/Launch/Signature.h"

namespace sonde::launch {

/// Compiled code takes the descriptors of its arguments, one after another, and
/// room for those of its results.
using Function = void(const intptr_t *arguments, intptr_t *results);

/// It is the same whether the code is in memory or in an executable.
struct Program {
  /// Leaves `inputs` as they are, so each repeat does the same. The arrays are
  /// the results, and then each buffer among the arguments that has changed. A
  /// crash ends the process with a message and status 2.
  record::Results run(const std::vector<record::Array> &inputs,
                      unsigned numRepeats) const;

  /// Adds `results` to the finished run in `folder`. If they end in a table of
  /// probes, that becomes the run.
  record::Status store(const record::Results &results,
                       const std::string &folder, unsigned launch) const;

  Signature signature;
  Function *function = nullptr;
};

/// Returns a line for each of the first few arrays.
std::string listArrays(const record::Results &results);

} // namespace sonde::launch

#endif // SONDE_REFERENCE_LAUNCH_PROGRAM_H
