//===- TypeText.h - Parser of the types in a trace --------------*- C++ -*-===//

#ifndef SONDE_TARGET_THUNDER_TYPETEXT_H
#define SONDE_TARGET_THUNDER_TYPETEXT_H

#include "Target/Thunder/Source.h"
#include "llvm/ADT/DenseSet.h"

namespace sonde::thunder {

/// A type, and the trace's text for it where that says more than the type.
struct StatedType {
  mlir::Type type;
  mlir::StringAttr text;
};

/// Parses texts such as `cuda:0 f32[3, 4]`, `int 3` and `Collection`. The name
/// of any other Python class gives `!trace.any`.
class TypeTextParser {
public:
  explicit TypeTextParser(const Source &source) : source(source) {}

  /// `text` points into the source.
  mlir::FailureOr<StatedType> parse(llvm::StringRef text);

  /// Returns true if a type has used `name` for a symbolic size.
  bool isSizeName(llvm::StringRef name) const {
    return sizeNames.contains(name);
  }

private:
  mlir::FailureOr<mlir::Type> parseType(llvm::StringRef text);
  mlir::FailureOr<mlir::Type> parseTensor(llvm::StringRef text);
  mlir::FailureOr<int64_t> parseSize(llvm::StringRef &text);

  const Source &source;
  llvm::DenseMap<llvm::StringRef, StatedType> parsed;
  llvm::DenseSet<llvm::StringRef> sizeNames;
};

} // namespace sonde::thunder

#endif // SONDE_TARGET_THUNDER_TYPETEXT_H
