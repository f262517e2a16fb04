//===- Nesting.cpp - Refuses text that would overflow a parser ------------===//

#include "Support/Nesting.h"
#include "Support/TextFile.h"
#include "mlir/IR/Diagnostics.h"

using namespace mlir;
using sonde::Syntax;

static constexpr size_t kMaxDepth = 2500;

/// Returns the position of the closing quote, or of the end of the line.
static size_t skipString(StringRef text, size_t start) {
  size_t at = start + 1;
  while (at < text.size() && text[at] != '"' && text[at] != '\n')
    at += text[at] == '\\' ? 2 : 1;
  return at;
}

static size_t findTooDeep(StringRef text, Syntax syntax) {
  bool isMlir = syntax == Syntax::Mlir;
  size_t depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    char letter = text[at], next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (letter == '"') {
      at = skipString(text, at);
    } else if (isMlir ? letter == '/' && next == '/'
                      : letter == '#' && next == ' ') {
      at = std::min(text.find('\n', at), text.size());
    } else if ((letter == '-' && next == '>') ||
               (letter == '<' && next == '=')) {
      ++at;
    } else if (letter == '{' || letter == '[' ||
               (isMlir && (letter == '(' || letter == '<'))) {
      if (++depth > kMaxDepth)
        return at;
    } else if (letter == '}' || letter == ']' ||
               (isMlir && (letter == ')' || letter == '>'))) {
      depth -= depth > 0;
    }
  }
  return StringRef::npos;
}

LogicalResult sonde::checkNesting(llvm::MemoryBufferRef text, Syntax syntax,
                                  MLIRContext *context) {
  size_t at = findTooDeep(text.getBuffer(), syntax);
  if (at == StringRef::npos)
    return success();
  return emitErrorAt(text, at, context)
         << "brackets nest more than " << kMaxDepth << " deep";
}
