//===- TextFile.h - Reads and writes text files -----------------*- C++ -*-===//

#ifndef SONDE_SUPPORT_TEXTFILE_H
#define SONDE_SUPPORT_TEXTFILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace sonde {

/// Opens a file, or emits an error that says what `purpose` it had.
std::unique_ptr<llvm::MemoryBuffer> openFile(llvm::StringRef path,
                                             llvm::StringRef purpose,
                                             mlir::MLIRContext *context);

/// Like `openFile`, and applies `cleanText`.
std::unique_ptr<llvm::MemoryBuffer> openTextFile(llvm::StringRef path,
                                                 llvm::StringRef purpose,
                                                 mlir::MLIRContext *context);

/// Opens the source file that a location names, under the name `path`. A
/// relative path starts at `root`. Returns null, with no error, for anything
/// but a regular file: a pipe must not be read again.
std::unique_ptr<llvm::MemoryBuffer> openSourceFile(llvm::StringRef path,
                                                   llvm::StringRef root);

/// Replaces the file at `path` with what `print` writes, wholly or not at all.
llvm::Error writeFile(llvm::StringRef path,
                      llvm::function_ref<void(llvm::raw_ostream &)> print);

} // namespace sonde

#endif // SONDE_SUPPORT_TEXTFILE_H
