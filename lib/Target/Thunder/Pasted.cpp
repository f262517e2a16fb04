//===- Pasted.cpp - A trace as terminals and editors leave it -------------===//

#include "Target/Thunder/Pasted.h"
#include "Support/Colours.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "sonde/Target/Thunder/Thunder.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::thunder;

static constexpr StringLiteral kByteOrderMark = "\xEF\xBB\xBF";
static constexpr StringLiteral kNoBreakSpace = "\xC2\xA0";

std::string thunder::cleanTrace(StringRef pasted) {
  std::string text;
  text.reserve(pasted.size());
  bool inIndent = true;
  while (!pasted.empty()) {
    // Files that were joined keep their marks at the start of a line.
    if ((inIndent && pasted.consume_front(kByteOrderMark)) ||
        consumeColour(pasted))
      continue;
    char c = ' ';
    if (pasted.consume_front("\r\n") || pasted.consume_front("\r"))
      c = '\n';
    else if (!inIndent || !pasted.consume_front(kNoBreakSpace)) {
      c = pasted.front();
      pasted = pasted.drop_front();
    }
    inIndent = c == '\n' || (inIndent && (c == ' ' || c == '\t'));
    text.push_back(c);
  }
  return text;
}

/// Returns nothing unless `line` ends in the head of a Python function.
static std::optional<StringRef> getTextBeforeDef(StringRef line) {
  size_t start = line.find("def ");
  if (start == StringRef::npos || !line.rtrim().ends_with("):"))
    return std::nullopt;
  return line.take_front(start).trim();
}

static bool isRepr(StringRef text) {
  text = text.trim();
  return text.find_first_of("'\"") == 0 && text.back() == text.front() &&
         !text.contains('\n') && text.contains("\\n");
}

bool sonde::looksLikeThunder(StringRef text) {
  std::string cleaned = cleanTrace(text);
  auto isTelling = [](StringRef line) {
    line = line.ltrim();
    // MLIR has such text only in its comments.
    if (std::optional<StringRef> prefix = getTextBeforeDef(line))
      return !prefix->contains("//");
    return line.starts_with("def ") || line.starts_with("import torch") ||
           line.starts_with("# Constructed by") ||
           line.starts_with("@torch.no_grad");
  };
  return isRepr(cleaned) || llvm::any_of(llvm::split(cleaned, '\n'), isTelling);
}

namespace {
struct Damage {
  size_t lineIndex;
  size_t columnIndex;
  std::string message;
};
} // namespace

static std::optional<Damage> findInLine(StringRef line, size_t index) {
  for (StringRef quote : {"\u201C", "\u2018"})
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

/// Looks for text before a `def`, and on a line beside it.
static std::optional<Damage> findPrefix(ArrayRef<StringRef> lines) {
  for (auto [index, line] : llvm::enumerate(lines)) {
    StringRef prefix = getTextBeforeDef(line).value_or("");
    if (prefix.empty() || prefix == "#" || prefix.starts_with("# "))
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

static std::optional<Damage> findDamage(StringRef text, unsigned errorLine) {
  if (isRepr(text))
    return Damage{0, 0,
                  "the text is the repr of a Python string; print the string"};
  SmallVector<StringRef> lines(llvm::split(text.rtrim(), '\n'));
  if (lines.empty())
    return std::nullopt;
  if (auto damage = findPrefix(lines))
    return damage;
  size_t index = std::clamp<size_t>(errorLine, 1, lines.size()) - 1;
  if (auto damage = findInLine(lines[index], index))
    return damage;
  return findWrapping(lines);
}

PasteExplainer::PasteExplainer(llvm::MemoryBufferRef text, MLIRContext *context)
    : ScopedDiagnosticHandler(context) {
  setHandler([this, text](Diagnostic &diag) {
    auto loc = dyn_cast<FileLineColLoc>(diag.getLocation());
    if (diag.getSeverity() != DiagnosticSeverity::Error || !loc ||
        loc.getFilename() != text.getBufferIdentifier() ||
        std::exchange(hasSeenError, true))
      return failure();
    if (auto damage = findDamage(text.getBuffer(), loc.getLine()))
      diag.attachNote(FileLineColLoc::get(
          loc.getFilename(), damage->lineIndex + 1, damage->columnIndex + 1))
          << Twine(damage->message);
    return failure();
  });
}
