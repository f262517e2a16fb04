//===- Source.cpp - The text of a trace file ------------------------------===//

#include "Target/Thunder/Source.h"
#include "Target/Thunder/Pasted.h"

using namespace mlir;
using namespace sonde::thunder;

Source::Source(llvm::MemoryBufferRef buffer, MLIRContext *context)
    : name(StringAttr::get(context, buffer.getBufferIdentifier())),
      text(cleanTrace(buffer.getBuffer())) {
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
