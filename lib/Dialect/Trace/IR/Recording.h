//===- Recording.h - What a recorded run adds to its calls ------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_RECORDING_H
#define SONDE_DIALECT_TRACE_IR_RECORDING_H

#include "llvm/ADT/StringRef.h"

namespace sonde::trace {

/// A recording has no loops. This marks each call that Python made more than
/// once from the same stack.
inline constexpr llvm::StringLiteral kRepeatedAttrName = "trace.repeated";
/// How often the run made the call, which the recording holds once.
inline constexpr llvm::StringLiteral kCountAttrName = "trace.count";
/// Marks a call that is not part of the set-up.
inline constexpr llvm::StringLiteral kEachStepAttrName = "trace.each_step";
/// Marks a call that read a stand-in, as its tensor had no values.
inline constexpr llvm::StringLiteral kAssumedAttrName = "trace.assumed";
/// Why the recording lacks a part of the run, from this call on.
inline constexpr llvm::StringLiteral kNotJudgedAttrName = "trace.not_judged";

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_IR_RECORDING_H
