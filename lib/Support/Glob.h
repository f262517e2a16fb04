//===- Glob.h - Patterns for names ------------------------------*- C++ -*-===//

#ifndef SONDE_SUPPORT_GLOB_H
#define SONDE_SUPPORT_GLOB_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/GlobPattern.h"

#include <memory>

namespace sonde {

/// An `llvm::GlobPattern` that owns its text.
class Glob {
public:
  static llvm::Expected<Glob> create(llvm::StringRef text) {
    Glob glob;
    glob.text = std::make_shared<const std::string>(text);
    if (llvm::Error error =
            llvm::GlobPattern::create(*glob.text, /*MaxSubPatterns=*/256)
                .moveInto(glob.pattern))
      return error;
    return glob;
  }

  bool matches(llvm::StringRef name) const {
    return pattern && pattern->match(name);
  }

  /// Returns the text that every match starts with.
  llvm::StringRef getPrefix() const {
    return llvm::StringRef(*text).take_front(text->find_first_of("?*[{\\"));
  }

private:
  std::shared_ptr<const std::string> text;
  std::optional<llvm::GlobPattern> pattern;
};

inline bool matchesAny(llvm::ArrayRef<Glob> globs, llvm::StringRef name) {
  return llvm::any_of(globs,
                      [&](const Glob &glob) { return glob.matches(name); });
}

} // namespace sonde

#endif // SONDE_SUPPORT_GLOB_H
