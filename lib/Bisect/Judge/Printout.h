//===- Printout.h - What a program has printed ------------------*- C++ -*-===//

#ifndef SONDE_BISECT_JUDGE_PRINTOUT_H
#define SONDE_BISECT_JUDGE_PRINTOUT_H

#include "Bisect/Judge/Comparer.h"
#include "llvm/ADT/StringRef.h"

namespace sonde::bisect {

/// Text, of which the numbers compare as numbers.
class Printout {
public:
  explicit Printout(llvm::StringRef text = "");

  /// Marks the numbers as undefined that `other`, from the same program, does
  /// not share. Returns false if more than numbers differ.
  bool markUndefined(const Printout &other);
  size_t countUndefined() const;
  /// Returns true if it has any word, or a number that is defined.
  bool showsAnything() const;

  /// Finds the first line that `other` does not agree with, counted from 0.
  /// Numbers that have no mark count as `unmarked`.
  record::Status findChange(const Printout &other, const Comparer &comparer,
                            const PrintedKind &unmarked,
                            std::optional<size_t> &line) const;
  /// Returns a sentence on that line.
  std::string describeChange(const Printout &other, size_t line) const;

private:
  struct Number {
    std::string text;
    std::optional<PrintedKind> kind;
    bool isUndefined = false;
  };
  struct Line {
    std::string text;
    /// The text without its spaces, and with `#` for each number.
    std::string words;
    std::vector<Number> numbers;
  };

  static void addPart(Line &line, llvm::StringRef part,
                      const std::optional<PrintedKind> &kind);
  static record::Status compareLines(const Line &before, const Line &after,
                                     const Comparer &comparer,
                                     const PrintedKind &unmarked, bool &agree);

  std::vector<Line> lines;
};

} // namespace sonde::bisect

#endif // SONDE_BISECT_JUDGE_PRINTOUT_H
