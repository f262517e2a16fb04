//===- JsonText.h - Users' text in JSON -------------------------*- C++ -*-===//

#ifndef SONDE_SUPPORT_JSONTEXT_H
#define SONDE_SUPPORT_JSONTEXT_H

#include "llvm/Support/JSON.h"

namespace sonde {

/// Paths and source lines can hold any bytes, but JSON holds only UTF-8.
inline llvm::json::Value toJsonText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

inline llvm::json::Value textOrNull(llvm::StringRef text) {
  return text.empty() ? nullptr : toJsonText(text);
}

} // namespace sonde

#endif // SONDE_SUPPORT_JSONTEXT_H
