//===- Printable.h - Users' text, made fit for a terminal -------*- C++ -*-===//

#ifndef SONDE_SUPPORT_PRINTABLE_H
#define SONDE_SUPPORT_PRINTABLE_H

#include <string>
#include <string_view>

namespace sonde {

/// Replaces each control character by a space, so that the text can neither
/// steer a terminal nor start a line of its own in a log.
inline std::string printable(std::string_view text) {
  std::string result(text);
  for (size_t at = 0; at < result.size(); ++at) {
    auto byte = static_cast<unsigned char>(result[at]);
    auto next = static_cast<unsigned char>(result[at + 1]);
    if (byte < ' ' || byte == 0x7f)
      result[at] = ' ';
    // These are U+0080 to U+009F.
    else if (byte == 0xc2 && next >= 0x80 && next <= 0x9f)
      result[at] = result[at + 1] = ' ';
  }
  return result;
}

} // namespace sonde

#endif // SONDE_SUPPORT_PRINTABLE_H
