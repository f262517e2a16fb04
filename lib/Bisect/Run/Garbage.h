//===- Garbage.h - Makes undefined values visible ---------------*- C++ -*-===//
//
// A value that is undefined or poison becomes bytes that the caller chooses.
// What then changes with those bytes is not the program's to promise.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_BISECT_RUN_GARBAGE_H
#define SONDE_BISECT_RUN_GARBAGE_H

#include <cstddef>

namespace llvm {
class Module;
} // namespace llvm

namespace sonde::bisect {

/// The code reads its garbage from `kGarbageBytes` bytes under this symbol.
inline constexpr const char *kGarbageSymbol = "sonde.garbage";
inline constexpr size_t kGarbageBytes = 64;

/// Covers new stack memory, `undef` and `poison`, shifts by too much, floats
/// that no integer holds, and broken promises of flags such as `nsw` or `nnan`.
void replaceUndefinedWithGarbage(llvm::Module &module);

} // namespace sonde::bisect

#endif // SONDE_BISECT_RUN_GARBAGE_H
