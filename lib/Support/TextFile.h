//===- TextFile.h - Reads and writes text files -----------------*- C++ -*-===//

#ifndef SONDE_SUPPORT_TEXTFILE_H
#define SONDE_SUPPORT_TEXTFILE_H

#include "llvm/Support/LogicalResult.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir {
class InFlightDiagnostic;
class MLIRContext;
} // namespace mlir

namespace sonde {

inline constexpr const char *kNotUtf8 =
    "the file is not UTF-8 text; save it as UTF-8";

/// Returns `bytes` without a byte-order mark. If they are not UTF-8 text, it
/// returns nothing and sets `badOffset`.
std::optional<llvm::StringRef> decodeText(llvm::StringRef bytes,
                                          size_t *badOffset = nullptr);
/// Likewise, but emits an error.
llvm::FailureOr<llvm::StringRef> decodeText(llvm::MemoryBufferRef file,
                                            mlir::MLIRContext *context);

/// Starts an error at the byte of `file` that has this offset.
mlir::InFlightDiagnostic emitErrorAt(llvm::MemoryBufferRef file, size_t offset,
                                     mlir::MLIRContext *context);

/// Opens a file, or emits an error that says what `purpose` it had.
std::unique_ptr<llvm::MemoryBuffer> openFile(llvm::StringRef path,
                                             llvm::StringRef purpose,
                                             mlir::MLIRContext *context);

/// Like `openFile`, and applies `decodeText`.
std::unique_ptr<llvm::MemoryBuffer> openTextFile(llvm::StringRef path,
                                                 llvm::StringRef purpose,
                                                 mlir::MLIRContext *context);

/// Opens the source file that a location names, under the name `path`. A
/// relative path starts at `root`. Returns null, with no error, for anything
/// but a regular file: a pipe must not be read again.
std::unique_ptr<llvm::MemoryBuffer> openSourceFile(llvm::StringRef path,
                                                   llvm::StringRef root);

/// `replaceFile` for LLVM's streams. `-` is standard output.
[[nodiscard]] std::error_code
writeFile(llvm::StringRef path,
          llvm::function_ref<void(llvm::raw_ostream &)> print);

} // namespace sonde

#endif // SONDE_SUPPORT_TEXTFILE_H
