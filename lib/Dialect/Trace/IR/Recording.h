//===- Recording.h - What a recorded run adds to its calls ------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_RECORDING_H
#define SONDE_DIALECT_TRACE_IR_RECORDING_H

#include "llvm/ADT/StringRef.h"

namespace sonde::trace {

/// A recording has no loops. This marks each call that Python made more than
/// once from the same stack.
inline constexpr llvm::StringLiteral kRepeatedAttrName = "trace.repeated";

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_IR_RECORDING_H
