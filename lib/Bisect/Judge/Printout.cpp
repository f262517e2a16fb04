//===- Printout.cpp - What a program has printed --------------------------===//

#include "Bisect/Judge/Printout.h"
#include "Bisect/Run/PrintMarks.h"
#include "Reference/Launch/Numbers.h"
#include "llvm/ADT/MapVector.h"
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

void Printout::addPart(Line &line, StringRef part,
                       const std::optional<PrintedKind> &kind) {
  std::string text = dropLayout(part);
  line.text += text;
  bool isInWord = false;
  for (const char *next = text.c_str(); *next;) {
    char *end = nullptr;
    if (!isInWord && !llvm::isSpace(*next))
      std::strtod(next, &end);
    // `info` does not start with an infinity.
    if (end > next && !(llvm::isAlpha(end[-1]) && llvm::isAlpha(*end))) {
      line.numbers.push_back({std::string(next, end - next), kind});
      line.words += '#';
      next = end;
      continue;
    }
    isInWord = llvm::isAlnum(*next) || *next == '_';
    if (!llvm::isSpace(*next))
      line.words += *next;
    ++next;
  }
}

Printout::Printout(StringRef text) {
  std::optional<PrintedKind> kind;
  while (!text.empty()) {
    auto [marked, rest] = text.split('\n');
    Line line;
    for (const MarkedText &part : splitAtMarks(marked, kind))
      addPart(line, part.text, part.kind);
    // A mark after the last line is no line.
    if (!line.text.empty() || marked.size() < text.size())
      lines.push_back(std::move(line));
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

/// Returns false if no tolerance can make the two agree.
static bool mayBeRounded(StringRef first, StringRef second,
                         const PrintedKind &kind) {
  auto isWhole = [](StringRef text) {
    return llvm::all_of(text.ltrim("+-"), llvm::isDigit);
  };
  if (!kind.leeway.coarsest)
    return false;
  if (!isWhole(first) || !isWhole(second))
    return true;
  // C prints a float with six digits, so one of that length has no point, and
  // another order of its terms may tip its last digit.
  int64_t lhs = 0, rhs = 0;
  return !first.getAsInteger(10, lhs) && !second.getAsInteger(10, rhs) &&
         (lhs == rhs ||
          (kind.leeway.kind == Leeway::Free && !kind.hasIntegers &&
           first.ltrim('-').size() == 6 && (rhs == lhs + 1 || rhs == lhs - 1)));
}

/// Returns the type whose tolerance holds for printed numbers.
static const record::ElementType *
chooseType(const record::ElementType &coarsest, double first, double second) {
  auto fits = [&](const record::ElementType &type) {
    return !launch::overflows(type, first) && !launch::overflows(type, second);
  };
  // Six digits are no finer than f32, whatever was printed.
  const record::ElementType &single = record::ElementType::get("f32");
  if (coarsest.bits < single.bits && coarsest.isStorable() && fits(coarsest))
    return &coarsest;
  return fits(single) ? &single : &record::ElementType::get("f64");
}

static void addNumber(record::Array &array, const record::ElementType &type,
                      double number) {
  uint64_t bits = launch::encode(type, number);
  auto *bytes = reinterpret_cast<char *>(&bits);
  array.data.insert(array.data.end(), bytes, bytes + type.bytes);
  array.type = &type;
  array.shape = {int64_t(array.data.size()) / type.bytes};
}

Status Printout::compareLines(const Line &before, const Line &after,
                              const Comparer &comparer,
                              const PrintedKind &unmarked, bool &agree) {
  agree = before.words == after.words;
  if (!agree || before.text == after.text)
    return Status::success();
  // The numbers of one kind compare as one array, as their sizes set its scale.
  llvm::MapVector<std::pair<const record::ElementType *, uint8_t>,
                  std::pair<record::Array, record::Array>>
      groups;
  for (auto [first, second] : llvm::zip(before.numbers, after.numbers)) {
    PrintedKind kind = first.kind.value_or(unmarked);
    kind.leeway.kind = comparer.choose(kind.leeway.kind);
    if (first.isUndefined)
      continue;
    if (first.text != second.text &&
        !mayBeRounded(first.text, second.text, kind)) {
      agree = false;
      return Status::success();
    }
    if (!kind.leeway.coarsest)
      continue;
    double lhs = std::strtod(first.text.c_str(), nullptr),
           rhs = std::strtod(second.text.c_str(), nullptr);
    const record::ElementType *type =
        kind.leeway.kind == Leeway::Exact
            ? &record::ElementType::get("f64")
            : chooseType(*kind.leeway.coarsest, lhs, rhs);
    auto &[firsts, seconds] = groups[{type, kind.leeway.kind}];
    addNumber(firsts, *type, lhs);
    addNumber(seconds, *type, rhs);
  }
  for (const auto &[key, arrays] : groups) {
    std::optional<Mismatch> mismatch;
    SONDE_RETURN_IF_FAILED(comparer.compareArrays(
        arrays.first, arrays.second, static_cast<Leeway::Kind>(key.second),
        mismatch));
    agree &= !mismatch;
  }
  return Status::success();
}

Status Printout::findChange(const Printout &other, const Comparer &comparer,
                            const PrintedKind &unmarked,
                            std::optional<size_t> &line) const {
  size_t shared = std::min(lines.size(), other.lines.size());
  for (size_t index = 0; index < shared; ++index) {
    bool agree = false;
    SONDE_RETURN_IF_FAILED(compareLines(lines[index], other.lines[index],
                                        comparer, unmarked, agree));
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
