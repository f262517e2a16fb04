//===- GuardedHeap.cpp - Memory that notices its misuse -------------------===//

#include "Bisect/Run/GuardedHeap.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

using namespace sonde::bisect;

namespace {
struct GuardedBlock {
  char *start;
  size_t bytes;
  /// The size of its pages.
  size_t span;
  bool isFreed = false;
};

struct Arena {
  std::mutex mutex;
  char *begin = nullptr, *next = nullptr, *end = nullptr;
  /// By the address of the first page.
  std::map<char *, GuardedBlock> blocks;
  size_t numLive = 0, numBytes = 0;
  uint8_t garbage = 0;
};
} // namespace

static Arena &getArena() {
  static Arena arena;
  return arena;
}

[[noreturn]] static void reportMisuse(const char *message) {
  dprintf(STDERR_FILENO, "error: %s\n", message);
  _exit(2);
}

static GuardedBlock *findBlock(void *pointer) {
  Arena &arena = getArena();
  auto *address = static_cast<char *>(pointer);
  if (address < arena.begin || address >= arena.next)
    return nullptr;
  auto after = arena.blocks.upper_bound(address);
  return after == arena.blocks.begin() ? nullptr : &std::prev(after)->second;
}

static void explainFault(int, siginfo_t *info, void *) {
  if (GuardedBlock *block = findBlock(info->si_addr))
    reportMisuse(block->isFreed && info->si_addr <= block->start + block->bytes
                     ? "it uses memory that it has freed"
                     : "it reads or writes outside a buffer");
}

void guarded::start(uint8_t garbage) {
  constexpr size_t kArenaBytes = size_t(1) << 36;
  Arena &arena = getArena();
  arena.garbage = garbage;
  void *space = mmap(nullptr, kArenaBytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (space == MAP_FAILED)
    return;
  arena.begin = static_cast<char *>(space);
  arena.next = arena.begin + getpagesize();
  arena.end = arena.begin + kArenaBytes;
  // If the handler returns, the access is made again and ends the process.
  struct sigaction action = {};
  action.sa_sigaction = explainFault;
  action.sa_flags = SA_SIGINFO | SA_RESETHAND;
  sigaction(SIGSEGV, &action, nullptr);
}

void *guarded::allocateAligned(size_t alignment, size_t bytes) {
  // Linux gives a process 65,530 mappings, of which a live block takes two. And
  // guarding costs microseconds, which a loop of millions cannot afford.
  constexpr size_t kMaxLive = 20'000, kMaxBlocks = 100'000;
  static const size_t page = getpagesize();
  static const size_t limit = sysconf(_SC_PHYS_PAGES) * page / 2;
  Arena &arena = getArena();
  std::scoped_lock lock(arena.mutex);
  if (bytes > limit - arena.numBytes)
    reportMisuse("it runs out of memory");

  size_t padded = llvm::alignTo(std::max<size_t>(bytes, 1), alignment);
  size_t span = llvm::alignTo(padded, page);
  if (arena.numLive >= kMaxLive || arena.blocks.size() >= kMaxBlocks ||
      span + page > size_t(arena.end - arena.next) ||
      mprotect(arena.next, span, PROT_READ | PROT_WRITE) != 0) {
    void *plain = std::aligned_alloc(alignment, padded);
    if (!plain)
      reportMisuse("it runs out of memory");
    return std::memset(plain, arena.garbage, padded);
  }
  char *pages = arena.next;
  arena.next += span + page;
  ++arena.numLive;
  arena.numBytes += bytes;
  std::memset(pages, arena.garbage, span);
  char *start = pages + span - padded;
  arena.blocks[pages] = {start, bytes, span};
  return start;
}

void *guarded::allocate(size_t bytes) {
  return allocateAligned(alignof(std::max_align_t), bytes);
}

static void checkEnd(const GuardedBlock &block) {
  auto end = reinterpret_cast<uintptr_t>(block.start + block.bytes);
  size_t slack = llvm::alignTo(end, getpagesize()) - end;
  for (size_t offset = 0; offset < slack; ++offset)
    if (uint8_t(block.start[block.bytes + offset]) != getArena().garbage)
      reportMisuse("it writes past the end of a buffer");
}

void guarded::release(void *pointer) {
  Arena &arena = getArena();
  std::scoped_lock lock(arena.mutex);
  GuardedBlock *block = findBlock(pointer);
  if (!block)
    return std::free(pointer);
  if (block->isFreed)
    reportMisuse("it frees a buffer twice");
  if (block->start != pointer)
    reportMisuse("it frees what it did not allocate");
  checkEnd(*block);
  block->isFreed = true;
  --arena.numLive;
  arena.numBytes -= block->bytes;
  char *pages =
      block->start - reinterpret_cast<uintptr_t>(block->start) % getpagesize();
  mprotect(pages, block->span, PROT_NONE);
  madvise(pages, block->span, MADV_DONTNEED);
}

void *guarded::reallocate(void *pointer, size_t bytes) {
  std::unique_lock lock(getArena().mutex);
  GuardedBlock *block = findBlock(pointer);
  lock.unlock();
  if (!block)
    return std::realloc(pointer, bytes);
  void *moved = allocate(bytes);
  std::memcpy(moved, pointer, std::min(bytes, block->bytes));
  release(pointer);
  return moved;
}

void guarded::checkEnds() {
  std::scoped_lock lock(getArena().mutex);
  for (const auto &[pages, block] : getArena().blocks)
    if (!block.isFreed)
      checkEnd(block);
}
