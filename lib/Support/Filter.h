//===- Filter.h - A tool that turns one file into another -------*- C++ -*-===//
//
// MLIR's own drivers empty the output first, and delete it after an error.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_SUPPORT_FILTER_H
#define SONDE_SUPPORT_FILTER_H

#include "llvm/Support/LogicalResult.h"
#include "llvm/Support/MemoryBuffer.h"

namespace sonde {

using FilterFn = llvm::function_ref<llvm::LogicalResult(
    std::unique_ptr<llvm::MemoryBuffer>, llvm::raw_ostream &)>;

/// Runs `filter` from the file `input` to the file `output`, which changes only
/// if that succeeds. Text that `isMlir` may nest only so deep. Returns the
/// tool's exit status: 1 if `filter` fails, and 2 if the files are at fault.
int runFilter(llvm::StringRef input, llvm::StringRef output,
              llvm::function_ref<bool(llvm::StringRef)> isMlir,
              FilterFn filter);

} // namespace sonde

#endif // SONDE_SUPPORT_FILTER_H
