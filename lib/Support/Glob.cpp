//===- Glob.cpp - Patterns over names -------------------------------------===//

#include "Support/Glob.h"

#include <algorithm>
#include <fnmatch.h>

using namespace sonde;

static constexpr size_t kNone = std::string_view::npos;
static constexpr size_t kMaxAlternatives = 256;

/// Returns the position after the character, escape or bracket at `start`, or
/// `kNone` if that does not end.
static size_t skipAtom(std::string_view text, size_t start) {
  if (text[start] == '\\')
    return start + 1 < text.size() ? start + 2 : kNone;
  if (text[start] != '[')
    return start + 1;
  // A `]` that comes first is one of the set.
  size_t end = text.find(']', start + 2);
  return end == kNone ? kNone : end + 1;
}

/// Returns the position of the first of `wanted` that is neither escaped nor in
/// brackets, or the length. Returns `kNone` if an atom does not end.
static size_t findOutsideAtoms(std::string_view text, std::string_view wanted,
                               size_t position = 0) {
  while (position < text.size() && wanted.find(text[position]) == kNone)
    position = skipAtom(text, position);
  return position;
}

std::vector<std::string> Glob::splitList(std::string_view text) {
  std::vector<std::string> parts;
  size_t start = 0;
  bool isInBraces = false;
  for (size_t position = findOutsideAtoms(text, "{,}"); position < text.size();
       position = findOutsideAtoms(text, "{,}", position + 1)) {
    if (text[position] != ',') {
      isInBraces = text[position] == '{';
    } else if (!isInBraces) {
      parts.emplace_back(text.substr(start, position - start));
      start = position + 1;
    }
  }
  parts.emplace_back(text.substr(start));
  return parts;
}

/// Rules try every callee, and the first character of each is `@`.
static std::bitset<256>
findSecondCharacters(const std::vector<std::string> &patterns) {
  std::bitset<256> seconds;
  for (const std::string &pattern : patterns) {
    if (pattern.find_first_of("*?[\\") < 2)
      seconds.set();
    else if (pattern.size() > 1)
      seconds.set(static_cast<unsigned char>(pattern[1]));
  }
  return seconds;
}

std::optional<Glob> Glob::parse(std::string_view text) {
  Glob glob;
  glob.prefix = text.substr(0, text.find_first_of("?*[{\\"));
  glob.alternatives = {""};
  while (true) {
    size_t open = findOutsideAtoms(text, "{");
    if (open == kNone)
      return std::nullopt;
    for (std::string &alternative : glob.alternatives)
      alternative += text.substr(0, open);
    if (open == text.size()) {
      glob.seconds = findSecondCharacters(glob.alternatives);
      return glob;
    }

    size_t close = findOutsideAtoms(text, "{}", open + 1);
    if (close >= text.size() || text[close] != '}')
      return std::nullopt;
    std::vector<std::string> choices =
        splitList(text.substr(open + 1, close - open - 1));
    if (glob.alternatives.size() * choices.size() > kMaxAlternatives)
      return std::nullopt;
    std::vector<std::string> longer;
    for (const std::string &start : glob.alternatives)
      for (const std::string &choice : choices)
        longer.push_back(start + choice);
    glob.alternatives = std::move(longer);
    text.remove_prefix(close + 1);
  }
}

bool Glob::matches(std::string_view name) const {
  if (name.substr(0, prefix.size()) != prefix)
    return false;
  if (name.size() > 1 && !seconds[static_cast<unsigned char>(name[1])])
    return false;
  std::string terminated(name);
  return std::any_of(alternatives.begin(), alternatives.end(),
                     [&](const std::string &pattern) {
                       return fnmatch(pattern.c_str(), terminated.c_str(),
                                      /*flags=*/0) == 0;
                     });
}

bool sonde::matchesAny(const std::vector<Glob> &globs, std::string_view name) {
  return std::any_of(globs.begin(), globs.end(),
                     [&](const Glob &glob) { return glob.matches(name); });
}
