//===- SourceLines.cpp - The lines that locations point at ----------------===//

#include "Support/SourceLines.h"
#include "Support/TextFile.h"
#include "llvm/ADT/StringExtras.h"

using namespace sonde;

llvm::MemoryBufferRef
SourceLines::add(std::unique_ptr<llvm::MemoryBuffer> text) {
  File &file = files[text->getBufferIdentifier()];
  file = {std::move(text), {}};
  return *file.text;
}

llvm::StringRef SourceLines::get(llvm::StringRef name, unsigned line) {
  if (line == 0)
    return "";
  auto [entry, isNew] = files.try_emplace(name);
  File &file = entry->second;
  if (isNew)
    file.text = openSourceFile(name, root);
  if (file.text && file.lines.empty())
    for (llvm::StringRef text : llvm::split(file.text->getBuffer(), '\n'))
      file.lines.push_back(text.rtrim('\r'));
  return line <= file.lines.size() ? file.lines[line - 1] : "";
}
