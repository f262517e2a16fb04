//===- Heap.h - The memory of compiled code ---------------------*- C++ -*-===//
//
// Compiled code never checks what `malloc` returns, and a program that manages
// its own buffers may leak them. These take the place of the C library's.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_EXECUTION_HEAP_H
#define SONDE_EXECUTION_HEAP_H

#include <cstddef>

namespace sonde::heap {

/// Ends the process with a message if the memory is not there.
void *allocate(size_t bytes);
void release(void *pointer);

/// Makes new memory zero, so that probes of values that are still being filled
/// see the same in every run.
void clearAllocations();

/// Frees what is left, and returns the most that was in use at once.
size_t reset();

} // namespace sonde::heap

#endif // SONDE_EXECUTION_HEAP_H
