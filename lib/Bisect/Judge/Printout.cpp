//===- Printout.cpp - What a program has printed --------------------------===//

#include "Bisect/Judge/Printout.h"
#include "Reference/Launch/Numbers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <cmath>

using namespace sonde;
using namespace sonde::bisect;
using llvm::StringRef;
using record::Status;

/// Of what `printMemrefF32` says first, only the sizes are the program's.
static std::string dropLayout(StringRef line) {
  static const llvm::Regex header(
      R"(base@ = [^ ]+ (rank = [0-9]+) offset = -?[0-9]+ (sizes = \[[^]]*\]))"
      R"( strides = \[[^]]*\])");
  return line.contains("base@") ? header.sub("\\1 \\2", line) : line.str();
}

Printout::Line Printout::parseLine(StringRef text) {
  Line line{dropLayout(text.rtrim()), "", {}};
  bool isInWord = false;
  for (const char *next = line.text.c_str(); *next;) {
    char *end = nullptr;
    if (!isInWord && !llvm::isSpace(*next))
      std::strtod(next, &end);
    // `info` does not start with an infinity.
    if (end > next && !(llvm::isAlpha(end[-1]) && llvm::isAlpha(*end))) {
      line.numbers.push_back({std::string(next, end - next)});
      line.words += '#';
      next = end;
      continue;
    }
    isInWord = llvm::isAlnum(*next) || *next == '_';
    if (!llvm::isSpace(*next))
      line.words += *next;
    ++next;
  }
  return line;
}

Printout::Printout(StringRef text) {
  while (!text.empty()) {
    auto [line, rest] = text.split('\n');
    lines.push_back(parseLine(line));
    text = rest;
  }
}

bool Printout::markUndefined(const Printout &other) {
  if (lines.size() != other.lines.size())
    return false;
  for (auto [ours, theirs] : llvm::zip_equal(lines, other.lines)) {
    if (ours.words != theirs.words)
      return false;
    for (auto [first, second] : llvm::zip(ours.numbers, theirs.numbers))
      first.isUndefined |= first.text != second.text;
  }
  return true;
}

size_t Printout::countUndefined() const {
  size_t count = 0;
  for (const Line &line : lines)
    count += llvm::count_if(line.numbers, std::mem_fn(&Number::isUndefined));
  return count;
}

bool Printout::showsAnything() const {
  return llvm::any_of(lines, [](const Line &line) {
    return llvm::any_of(line.words, llvm::isAlpha) ||
           !llvm::all_of(line.numbers, std::mem_fn(&Number::isUndefined));
  });
}

/// C prints a float with six digits, so one of that length has no point, and
/// rounding may tip its last digit.
static bool mayBeRounded(StringRef first, StringRef second) {
  auto isWhole = [](StringRef text) {
    return llvm::all_of(text.ltrim("+-"), llvm::isDigit);
  };
  int64_t lhs = 0, rhs = 0;
  return !isWhole(first) || !isWhole(second) ||
         (!first.getAsInteger(10, lhs) && !second.getAsInteger(10, rhs) &&
          (lhs == rhs || (first.ltrim('-').size() == 6 &&
                          (rhs == lhs + 1 || rhs == lhs - 1))));
}

Status Printout::compareLines(const Line &before, const Line &after,
                              const Comparer &comparer,
                              const record::ElementType *real, bool &agree) {
  agree = before.words == after.words;
  if (!agree || before.text == after.text)
    return Status::success();
  std::vector<double> firsts, seconds;
  for (auto [first, second] : llvm::zip(before.numbers, after.numbers)) {
    if (first.isUndefined)
      continue;
    if (first.text != second.text &&
        (!real || !mayBeRounded(first.text, second.text))) {
      agree = false;
      return Status::success();
    }
    firsts.push_back(std::strtod(first.text.c_str(), nullptr));
    seconds.push_back(std::strtod(second.text.c_str(), nullptr));
  }
  if (firsts == seconds)
    return Status::success();

  // Six digits are no finer than f32, whatever was printed.
  const record::ElementType &single = record::ElementType::get("f32");
  const record::ElementType *type =
      real && real->bits < single.bits && real->isStorable() ? real : &single;
  for (double number : llvm::concat<double>(firsts, seconds))
    if (launch::overflows(*type, number))
      type = launch::overflows(single, number)
                 ? &record::ElementType::get("f64")
                 : &single;
  auto pack = [&](const std::vector<double> &numbers) {
    record::Array array{type, {int64_t(numbers.size())}, {}};
    for (double number : numbers) {
      uint64_t bits = launch::encode(*type, number);
      auto *bytes = reinterpret_cast<char *>(&bits);
      array.data.insert(array.data.end(), bytes, bytes + type->bytes);
    }
    return array;
  };
  std::optional<Mismatch> mismatch;
  SONDE_RETURN_IF_FAILED(
      comparer.compareArrays(pack(firsts), pack(seconds), mismatch));
  agree = !mismatch;
  return Status::success();
}

Status Printout::findChange(const Printout &other, const Comparer &comparer,
                            const record::ElementType *real,
                            std::optional<size_t> &line) const {
  size_t shared = std::min(lines.size(), other.lines.size());
  for (size_t index = 0; index < shared; ++index) {
    bool agree = false;
    SONDE_RETURN_IF_FAILED(
        compareLines(lines[index], other.lines[index], comparer, real, agree));
    if (!agree) {
      line = index;
      return Status::success();
    }
  }
  if (lines.size() != other.lines.size())
    line = shared;
  return Status::success();
}

std::string Printout::describeChange(const Printout &other, size_t line) const {
  auto quote = [&](const std::vector<Line> &all) -> std::string {
    constexpr size_t kMaxShown = 100;
    if (line >= all.size())
      return "nothing";
    StringRef text = StringRef(all[line].text).trim();
    return "'" + text.take_front(kMaxShown).str() +
           (text.size() > kMaxShown ? "...'" : "'");
  };
  return "line " + std::to_string(line + 1) + " went from " + quote(lines) +
         " to " + quote(other.lines);
}
