//===- Heap.cpp - The memory of compiled code -----------------------------===//

#include "Reference/Launch/Heap.h"

#include <climits>
#include <cstdio>
#include <cstring>
#include <malloc.h>
#include <mutex>
#include <unistd.h>
#include <unordered_map>
#include <utility>

namespace {
struct Heap {
  Heap() {
    // Memory that goes back to the system has to be faulted in again, which
    // takes longer than most kernels.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
  }

  std::mutex mutex;
  std::unordered_map<void *, size_t> sizes;
  size_t used = 0, peak = 0;
  bool clears = false;
  /// The system would promise more than this, and kill the process for it.
  size_t limit = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
};
} // namespace

static Heap &getHeap() {
  static Heap heap;
  return heap;
}

void *sonde::heap::allocate(size_t bytes) {
  constexpr size_t kCacheLine = 64;
  Heap &heap = getHeap();
  std::scoped_lock lock(heap.mutex);
  void *pointer = nullptr;
  if (bytes > heap.limit - heap.used ||
      posix_memalign(&pointer, kCacheLine, bytes + 1) != 0) {
    std::fflush(nullptr);
    std::fprintf(
        stderr,
        "error: out of memory: the program asks for %zd bytes, with %zu "
        "in use\n",
        static_cast<ssize_t>(bytes), heap.used);
    std::_Exit(2);
  }
  if (heap.clears)
    std::memset(pointer, 0, bytes);
  heap.sizes[pointer] = bytes;
  heap.peak = std::max(heap.peak, heap.used += bytes);
  return pointer;
}

void sonde::heap::release(void *pointer) {
  Heap &heap = getHeap();
  std::scoped_lock lock(heap.mutex);
  // The pointer may come from a library that the program calls.
  heap.used -= heap.sizes[pointer];
  heap.sizes.erase(pointer);
  std::free(pointer);
}

void sonde::heap::prepareFor(std::string_view builtins) {
  getHeap().clears = builtins.find("stats") != std::string_view::npos ||
                     builtins.find("dump") != std::string_view::npos;
}

size_t sonde::heap::reset() {
  Heap &heap = getHeap();
  std::scoped_lock lock(heap.mutex);
  for (auto [pointer, bytes] : heap.sizes)
    std::free(pointer);
  heap.sizes.clear();
  heap.used = 0;
  return std::exchange(heap.peak, 0);
}
