//===- Glob.h - Patterns over names -----------------------------*- C++ -*-===//
//
// Passes, rules, waivers and the runtime all take these. The runtime has no
// LLVM, so they rest on `fnmatch` and not on `llvm::GlobPattern`.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_SUPPORT_GLOB_H
#define SONDE_SUPPORT_GLOB_H

#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sonde {

/// A shell's pattern, with `*`, `?`, `[a-z]`, `{one,other}` and `\`.
class Glob {
public:
  /// Returns nothing if a bracket or a brace is left open.
  static std::optional<Glob> parse(std::string_view text);
  /// Splits a list of patterns at the commas outside brackets and braces.
  static std::vector<std::string> splitList(std::string_view text);

  bool matches(std::string_view name) const;
  /// Returns the text that every match starts with.
  std::string_view getPrefix() const { return prefix; }
  const std::vector<std::string> &getAlternatives() const {
    return alternatives;
  }

private:
  std::string prefix;
  /// By the second character of a name, whether any alternative may match.
  std::bitset<256> seconds;
  /// What the braces expand to.
  std::vector<std::string> alternatives;
};

bool matchesAny(const std::vector<Glob> &globs, std::string_view name);

} // namespace sonde

#endif // SONDE_SUPPORT_GLOB_H
