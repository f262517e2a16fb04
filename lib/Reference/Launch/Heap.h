//===- Heap.h - The memory of compiled code ---------------------*- C++ -*-===//
//
// Compiled code never checks what `malloc` returns, and a program that manages
// its own buffers may leak them. These take the place of the C library's.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_REFERENCE_LAUNCH_HEAP_H
#define SONDE_REFERENCE_LAUNCH_HEAP_H

#include <string_view>

namespace sonde::heap {

/// Ends the process with a message if the memory is not there.
void *allocate(size_t bytes);
void release(void *pointer);

/// If one of the listed built-in probes stores values, makes new memory zero.
/// Probes of values that are still being filled then see the same in every run.
void prepareFor(std::string_view builtins);

/// Frees what is left, and returns the most that was in use at once.
size_t reset();

} // namespace sonde::heap

#endif // SONDE_REFERENCE_LAUNCH_HEAP_H
