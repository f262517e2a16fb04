//===- PastedMlir.cpp - MLIR as a terminal or a page leaves it ------------===//

#include "Commands/PastedMlir.h"
#include "Support/Colours.h"
#include "Support/TextFile.h"
#include "mlir/IR/Diagnostics.h"

using namespace mlir;

static void blankFence(std::string &text) {
  StringRef content = StringRef(text).trim();
  StringRef first = content.split('\n').first;
  StringRef last = content.rsplit('\n').second.ltrim();
  if ((last.starts_with("```") || last.starts_with("~~~")) &&
      last.trim("`~").empty() && first.starts_with(last))
    for (StringRef line : {first, last})
      std::fill_n(&text[line.data() - text.data()], line.size(), ' ');
}

/// Takes a string, a comment or else one character off the front of `text`.
static StringRef takeToken(StringRef &text) {
  size_t length = 1;
  if (text.starts_with("//")) {
    length = text.find_first_of("\r\n");
  } else if (text.starts_with("\"")) {
    while (length < text.size() && text[length] != '"' && text[length] != '\n')
      length += text[length] == '\\' ? 2 : 1;
    ++length;
  }
  StringRef token = text.take_front(length);
  text = text.drop_front(token.size());
  return token;
}

/// A comment may say where a dump or a part of the file starts.
static void appendComment(StringRef comment, std::string &text) {
  while (!comment.empty()) {
    if (sonde::consumeColour(comment))
      continue;
    bool isNoBreakSpace = comment.starts_with("\u00a0");
    text += isNoBreakSpace ? ' ' : comment.front();
    comment = comment.drop_front(isNoBreakSpace ? 2 : 1);
  }
}

FailureOr<std::string> sonde::commands::unwrapMlir(llvm::MemoryBufferRef pasted,
                                                   MLIRContext *context) {
  std::string text;
  text.reserve(pasted.getBufferSize());
  bool isColoured = false;
  const char *doubtful = nullptr;
  for (StringRef rest = pasted.getBuffer(); !rest.empty();) {
    if (consumeColour(rest)) {
      isColoured = true;
      continue;
    }
    StringRef token = takeToken(rest);
    if (!doubtful && token.starts_with("\"") && token.contains('\x1B'))
      doubtful = token.data();
    if (token.starts_with("//"))
      appendComment(token, text);
    else
      text += token;
  }
  if (isColoured && doubtful)
    return emitErrorAt(pasted, doubtful - pasted.getBufferStart(), context)
           << "the file has colour codes, and one may be a part of this "
              "string; save it without colours";
  blankFence(text);
  return text;
}
