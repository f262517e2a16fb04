//===- Syntax.h - The kinds of text that Sonde parses -----------*- C++ -*-===//

#ifndef SONDE_SUPPORT_SYNTAX_H
#define SONDE_SUPPORT_SYNTAX_H

#include <cstdint>

namespace sonde {

enum class Syntax : uint8_t { Mlir, Python, Yaml };

} // namespace sonde

#endif // SONDE_SUPPORT_SYNTAX_H
