//===- GuardedHeap.h - Memory that notices its misuse -----------*- C++ -*-===//
//
// Each block ends in front of a page that cannot be touched, and no address is
// used twice. It serves a process that runs one trial and ends.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_BISECT_RUN_GUARDEDHEAP_H
#define SONDE_BISECT_RUN_GUARDEDHEAP_H

#include <cstddef>
#include <cstdint>

namespace sonde::bisect::guarded {

/// New memory is full of `garbage`. A misuse ends the process with a message.
void start(uint8_t garbage);

void *allocateAligned(size_t alignment, size_t bytes);
void *allocate(size_t bytes);
void *reallocate(void *pointer, size_t bytes);
void release(void *pointer);

/// Looks for writes between the end of each block and the page after it.
void checkEnds();

} // namespace sonde::bisect::guarded

#endif // SONDE_BISECT_RUN_GUARDEDHEAP_H
