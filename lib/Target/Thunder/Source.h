//===- Source.h - The text of a trace file ----------------------*- C++ -*-===//

#ifndef SONDE_TARGET_THUNDER_SOURCE_H
#define SONDE_TARGET_THUNDER_SOURCE_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace sonde::thunder {

/// Owns a file's text, as `cleanTrace` leaves it.
class Source {
public:
  Source(llvm::MemoryBufferRef buffer, mlir::MLIRContext *context);
  Source(const Source &) = delete;

  /// The text, which a NUL follows.
  llvm::StringRef getText() const { return text; }
  mlir::MLIRContext *getContext() const { return name.getContext(); }

  /// Locates a pointer into the text.
  mlir::FileLineColLoc getLoc(const char *position) const;
  mlir::InFlightDiagnostic emitError(const char *position) const {
    return mlir::emitError(getLoc(position));
  }

  /// Like `getLoc`, for a location that goes into the IR. Standard input is
  /// `<trace>` there, or the next tool in a pipe would show lines of its own.
  mlir::FileLineColLoc getStoredLoc(const char *position) const;

private:
  mlir::StringAttr name;
  std::string text;
  std::vector<const char *> lineStarts;
};

} // namespace sonde::thunder

#endif // SONDE_TARGET_THUNDER_SOURCE_H
