//===- PastedText.cpp - Text as terminals and editors leave it ------------===//

#include "Support/PastedText.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace sonde;

static constexpr StringLiteral kByteOrderMark = "\xEF\xBB\xBF";
static constexpr StringLiteral kNoBreakSpace = "\xC2\xA0";
static constexpr StringLiteral kCurlyQuotes[] = {"\u201C", "\u2018"};

static void blankFence(std::string &text) {
  StringRef content = StringRef(text).trim();
  StringRef first = content.split('\n').first;
  StringRef last = content.rsplit('\n').second.ltrim();
  if ((last.starts_with("```") || last.starts_with("~~~")) &&
      last.trim("`~").empty() && first.starts_with(last))
    for (StringRef line : {first, last})
      std::fill_n(&text[line.data() - text.data()], line.size(), ' ');
}

/// Takes a colour, a choice of characters or a link off the front of `text`.
static bool consumeEscape(StringRef &text) {
  if (text.consume_front("\x1B[") || text.consume_front("\x1B(")) {
    text = text.ltrim("0123456789;:?");
    text = text.substr(!text.empty() && llvm::isAlpha(text.front()));
    return true;
  }
  if (!text.consume_front("\x1B]"))
    return false;
  text = text.substr(text.find_first_of("\a\x1B\r\n"));
  if (!text.consume_front("\a"))
    text.consume_front("\x1B\\");
  return true;
}

std::string sonde::cleanText(StringRef bytes) {
  ArrayRef<char> array(bytes.data(), bytes.size());
  std::string decoded;
  if (llvm::hasUTF16ByteOrderMark(array) &&
      llvm::convertUTF16ToUTF8String(array, decoded))
    bytes = decoded;

  std::string text;
  text.reserve(bytes.size());
  bool inIndent = true;
  while (!bytes.empty()) {
    // Files that were joined keep their marks at the start of a line.
    if (inIndent && bytes.consume_front(kByteOrderMark))
      continue;
    if (bytes.front() == '\x1B' && consumeEscape(bytes))
      continue;
    char c = ' ';
    if (bytes.consume_front("\r\n") || bytes.consume_front("\r")) {
      c = '\n';
    } else if (!inIndent || !bytes.consume_front(kNoBreakSpace)) {
      c = bytes.front();
      bytes = bytes.drop_front();
    }
    inIndent = c == '\n' || (inIndent && (c == ' ' || c == '\t'));
    text.push_back(c);
  }
  blankFence(text);
  return text;
}

bool sonde::startsWithCurlyQuote(StringRef text) {
  return llvm::any_of(kCurlyQuotes,
                      [&](StringRef quote) { return text.starts_with(quote); });
}

namespace {
struct Damage {
  size_t lineIndex;
  size_t columnIndex;
  std::string message;
};
} // namespace

static std::optional<Damage> findInLine(StringRef line, size_t index,
                                        Syntax syntax) {
  if (syntax == Syntax::Yaml) {
    line = line.split('#').first;
    if (size_t tab = line.find_first_not_of(' ');
        line.substr(tab).starts_with("\t"))
      return Damage{index, tab, "YAML is indented with spaces, and not tabs"};
  }
  for (StringRef quote : kCurlyQuotes)
    if (line.contains(quote))
      return Damage{index, line.find(quote),
                    "the line has curly quotes; make them straight"};
  if (line.contains(kNoBreakSpace))
    return Damage{index, line.find(kNoBreakSpace),
                  "the line has a no-break space; make it a plain one"};
  return std::nullopt;
}

/// Returns `text` without what varies from line to line in a log's prefix.
static std::string getPattern(StringRef text) {
  std::string pattern;
  llvm::copy_if(text, std::back_inserter(pattern),
                [](char c) { return !llvm::isDigit(c) && !llvm::isSpace(c); });
  return pattern;
}

/// Looks for text before the word that starts a file, and on a line beside it.
static std::optional<Damage> findPrefix(ArrayRef<StringRef> lines) {
  for (auto [index, line] : llvm::enumerate(lines)) {
    size_t start = StringRef::npos;
    for (StringRef word : {"def ", "func.func", "builtin.module", "module {",
                           "module @", "version:", "version\":"})
      start = std::min(start, line.find(word));
    StringRef prefix = line.take_front(start).rtrim(" \t\"").ltrim();
    if (start == StringRef::npos || prefix.empty() || prefix == "#" ||
        prefix.starts_with("# ") || prefix.starts_with("//"))
      continue;
    StringRef beside = lines[index + 1 < lines.size() ? index + 1 : 0];
    if (lines.size() > 1 && !beside.trim().empty() &&
        llvm::isDigit(beside.ltrim().front()) ==
            llvm::isDigit(prefix.front()) &&
        StringRef(getPattern(beside)).starts_with(getPattern(prefix)))
      return Damage{index, 0,
                    ("the line starts with '" + prefix +
                     "', as in a log or a quotation; take that off each line")
                        .str()};
  }
  return std::nullopt;
}

/// A terminal breaks all long lines at one width, and indents no remainder.
static std::optional<Damage> findWrapping(ArrayRef<StringRef> lines) {
  size_t width = 0;
  for (StringRef line : lines)
    width = std::max(width, line.size());
  auto isFull = [&](StringRef line) { return line.size() == width; };
  if (width != 80 && (width < 60 || llvm::count_if(lines, isFull) < 3))
    return std::nullopt;
  for (size_t index = 0; index + 1 < lines.size(); ++index)
    if (isFull(lines[index]) && lines[index + 1].size() > 1 &&
        !lines[index + 1].starts_with("  "))
      return Damage{index, width - 1,
                    "long lines seem to be broken at column " +
                        std::to_string(width) +
                        "; write the text to a file instead of copying it"};
  return std::nullopt;
}

static std::optional<Damage> findYamlDamage(ArrayRef<StringRef> lines) {
  for (auto [index, line] : llvm::enumerate(lines))
    if (auto damage = findInLine(line, index, Syntax::Yaml))
      return damage;
  const auto *first = llvm::find_if(lines, [](StringRef line) {
    return !line.split('#').first.trim().empty();
  });
  llvm::Regex start(R"(^ *(["']?[A-Za-z_]+["']? *:|[-{[%]))");
  if (first == lines.end() || start.match(*first))
    return std::nullopt;
  return Damage{
      static_cast<size_t>(first - lines.begin()), 0,
      "this line should not be in the file, or needs a '#' before it"};
}

static std::optional<Damage> findDamage(StringRef text, unsigned errorLine,
                                        Syntax syntax) {
  if (StringRef all = text.trim(); all.find_first_of("'\"") == 0 &&
                                   all.back() == all.front() &&
                                   !all.contains('\n') && all.contains("\\n"))
    return Damage{0, 0,
                  "the text is the repr of a Python string; print the string"};
  SmallVector<StringRef> lines(llvm::split(text.rtrim(), '\n'));
  if (lines.empty())
    return std::nullopt;
  if (auto damage = findPrefix(lines))
    return damage;
  size_t index = std::clamp<size_t>(errorLine, 1, lines.size()) - 1;
  // YAML takes almost any text, so its errors are far from their causes.
  std::optional<Damage> damage = syntax == Syntax::Yaml
                                     ? findYamlDamage(lines)
                                     : findInLine(lines[index], index, syntax);
  return damage ? damage : findWrapping(lines);
}

PasteExplainer::PasteExplainer(llvm::MemoryBufferRef text, Syntax syntax,
                               MLIRContext *context)
    : ScopedDiagnosticHandler(context) {
  setHandler([this, text, syntax](Diagnostic &diag) {
    auto loc = dyn_cast<FileLineColLoc>(diag.getLocation());
    if (diag.getSeverity() != DiagnosticSeverity::Error || !loc ||
        loc.getFilename() != text.getBufferIdentifier() ||
        std::exchange(hasSeenError, true))
      return failure();
    if (auto damage = findDamage(text.getBuffer(), loc.getLine(), syntax))
      diag.attachNote(FileLineColLoc::get(
          loc.getFilename(), damage->lineIndex + 1, damage->columnIndex + 1))
          << Twine(damage->message);
    return failure();
  });
}
