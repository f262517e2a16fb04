//===- Parser.h - Parser of Thunder's printed traces ------------*- C++ -*-===//

#ifndef SONDE_TARGET_THUNDER_PARSER_H
#define SONDE_TARGET_THUNDER_PARSER_H

#include "Target/Thunder/Source.h"
#include "Target/Thunder/Syntax.h"

namespace sonde::thunder {

/// Parses every trace in `source`, leaving comments uninterpreted. Text between
/// traces is skipped with a warning.
mlir::FailureOr<std::vector<Trace>> parseTraces(const Source &source);

} // namespace sonde::thunder

#endif // SONDE_TARGET_THUNDER_PARSER_H
