//===- Source.cpp - The text of a trace file ------------------------------===//

#include "Target/Thunder/Source.h"
#include "Support/TextFile.h"
#include "sonde/Target/Thunder/Thunder.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace sonde::thunder;

static std::string clean(StringRef bytes) {
  std::string decoded = sonde::decodeText(bytes);
  StringRef raw = decoded;
  std::string text;
  text.reserve(raw.size());
  bool inIndent = true;
  while (!raw.empty()) {
    // Files that were joined keep their marks at the start of a line.
    if (inIndent && raw.consume_front("\xEF\xBB\xBF"))
      continue;
    if (raw.consume_front("\x1B[")) {
      raw = raw.drop_while([](char c) { return llvm::isDigit(c) || c == ';'; });
      raw = raw.substr(llvm::isAlpha(raw.empty() ? ' ' : raw.front()));
      continue;
    }
    char c = ' ';
    if (raw.consume_front("\r\n") || raw.consume_front("\r")) {
      c = '\n';
    } else if (!inIndent || !raw.consume_front("\xC2\xA0")) {
      c = raw.front();
      raw = raw.drop_front();
    }
    inIndent = c == '\n' || (inIndent && (c == ' ' || c == '\t'));
    text.push_back(c);
  }
  return text;
}

bool sonde::looksLikeThunder(StringRef text) {
  std::string cleaned = clean(text);
  return llvm::any_of(llvm::split(cleaned, '\n'), [](StringRef line) {
    line = line.ltrim();
    return line.starts_with("def ") || line.starts_with("import torch") ||
           line.starts_with("# Constructed by") ||
           line.starts_with("@torch.no_grad");
  });
}

Source::Source(llvm::MemoryBufferRef buffer, MLIRContext *context)
    : name(StringAttr::get(context, buffer.getBufferIdentifier())),
      text(clean(buffer.getBuffer())) {
  lineStarts.push_back(text.data());
  for (const char &c : text)
    if (c == '\n')
      lineStarts.push_back(&c + 1);
}

FileLineColLoc Source::getLoc(const char *position) const {
  auto next = llvm::upper_bound(lineStarts, position);
  return FileLineColLoc::get(name, next - lineStarts.begin(),
                             position - *std::prev(next) + 1);
}

FileLineColLoc Source::getStoredLoc(const char *position) const {
  FileLineColLoc loc = getLoc(position);
  if (name != "<stdin>")
    return loc;
  return FileLineColLoc::get(getContext(), "<trace>", loc.getLine(),
                             loc.getColumn());
}
