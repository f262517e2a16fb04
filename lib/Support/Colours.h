//===- Colours.h - The codes that a terminal leaves in text -----*- C++ -*-===//

#ifndef SONDE_SUPPORT_COLOURS_H
#define SONDE_SUPPORT_COLOURS_H

#include "llvm/ADT/StringExtras.h"

namespace sonde {

/// Takes a colour, a choice of characters or a link off the front of `text`.
inline bool consumeColour(llvm::StringRef &text) {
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

} // namespace sonde

#endif // SONDE_SUPPORT_COLOURS_H
