//===- Exhaustion.h - Reports running out of stack or memory ----*- C++ -*-===//

#ifndef SONDE_SUPPORT_EXHAUSTION_H
#define SONDE_SUPPORT_EXHAUSTION_H

namespace sonde {

/// From now on, running out of memory, or of this thread's stack, ends the
/// process with a message and status 2. That covers the nesting that no look at
/// the text shows, as in bytecode or a chain of aliases. Call it after
/// `llvm::InitLLVM`, which gives signal handlers a stack of their own.
void reportExhaustion();

} // namespace sonde

#endif // SONDE_SUPPORT_EXHAUSTION_H
