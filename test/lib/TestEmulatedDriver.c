//===- TestEmulatedDriver.c - A driver that runs PTX on the CPU -----------===//
//
// It stands in for libcuda.so.1. The script that $TEST_PTX_COMPILER names turns
// a module into a library. So that faults show, fresh memory holds NaN, and
// blocks run from last to first.
//
//===----------------------------------------------------------------------===//

// A fortified `_longjmp` refuses to change stacks.
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <setjmp.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { InvalidPtx = 218, NotFound = 500, LaunchFailed = 719 };
enum { WarpSize = 32, StackBytes = 1 << 18 };

typedef void (*Kernel)(void **parameters, void *result);

/// Each lane is a coroutine, which runs until its next shuffle.
static struct Lane {
  jmp_buf start, place;
  bool isDone;
  unsigned numShuffles;
  uint32_t offers[2];
  char stack[StackBytes];
} lanes[WarpSize];

static jmp_buf scheduler;
static Kernel kernel;
static void **kernelParameters;
static bool hasTrapped;
uint64_t emulatedBlock, emulatedThread;

/// Unlike `swapcontext`, this makes no system call.
static void switchTo(jmp_buf to, jmp_buf from) {
  if (!_setjmp(from))
    _longjmp(to, 1);
}

static struct Lane *getLane(void) { return &lanes[emulatedThread % WarpSize]; }

void emulateExit(bool isTrap) {
  hasTrapped |= isTrap;
  getLane()->isDone = true;
  _longjmp(scheduler, 1);
}

uint32_t emulateShuffle(uint32_t value, uint32_t distance) {
  struct Lane *own = getLane();
  struct Lane *other = &lanes[(emulatedThread ^ distance) % WarpSize];
  unsigned turn = ++own->numShuffles;
  own->offers[turn % 2] = value;
  switchTo(scheduler, own->place);
  if (other->numShuffles < turn) {
    fputs("a lane shuffles with one that has left\n", stderr);
    emulateExit(true);
  }
  return other->offers[turn % 2];
}

static void runLane(void) {
  if (!_setjmp(getLane()->start))
    _longjmp(scheduler, 1);
  kernel(kernelParameters, NULL);
  emulateExit(false);
}

static void createLane(void) {
  ucontext_t context;
  getcontext(&context);
  context.uc_link = NULL;
  context.uc_stack =
      (stack_t){.ss_sp = getLane()->stack, .ss_size = StackBytes};
  makecontext(&context, runLane, 0);
  if (!_setjmp(scheduler))
    setcontext(&context);
}

static void runWarp(unsigned firstThread) {
  for (unsigned step = 0, numDone = 0; numDone < WarpSize; ++step) {
    emulatedThread = firstThread + step % WarpSize;
    struct Lane *lane = getLane();
    bool isNew = step < WarpSize;
    if (isNew) {
      lane->isDone = false;
      lane->numShuffles = 0;
    }
    if (lane->isDone)
      continue;
    switchTo(isNew ? lane->start : lane->place, scheduler);
    numDone += lane->isDone;
  }
}

int cuLaunchKernel(Kernel function, unsigned blocks, unsigned y, unsigned z,
                   unsigned threads, unsigned threadsY, unsigned threadsZ,
                   unsigned sharedBytes, void *stream, void **parameters) {
  if (y * z * threadsY * threadsZ != 1 || threads % WarpSize != 0)
    return LaunchFailed;
  kernel = function;
  kernelParameters = parameters;
  for (emulatedBlock = blocks; emulatedBlock-- > 0;)
    for (unsigned first = 0; first < threads && !hasTrapped; first += WarpSize)
      runWarp(first);
  return 0;
}

int cuModuleLoadDataEx(void **module, const char *ptx) {
  char path[] = "./module-XXXXXX";
  FILE *file = fdopen(mkstemp(path), "w");
  if (!file || fputs(ptx, file) < 0 || fclose(file) != 0)
    return InvalidPtx;
  extern char **environ;
  char *command[] = {getenv("TEST_PTX_COMPILER"), path, NULL};
  pid_t child = 0;
  int status = 1;
  if (command[0] &&
      !posix_spawn(&child, command[0], NULL, NULL, command, environ))
    waitpid(child, &status, 0);

  // The module calls back into this library.
  Dl_info self;
  dladdr(lanes, &self);
  dlopen(self.dli_fname, RTLD_NOW | RTLD_GLOBAL);
  *module = status == 0 ? dlopen(path, RTLD_NOW) : NULL;
  unlink(path);
  return *module ? 0 : InvalidPtx;
}

int cuModuleGetFunction(void **function, void *module, const char *name) {
  *function = dlsym(module, name);
  return *function ? 0 : NotFound;
}

int cuModuleGetGlobal_v2(void **address, size_t *bytes, void *module,
                         const char *name) {
  *bytes = sizeof(uint64_t);
  return cuModuleGetFunction(address, module, name);
}

int cuMemAlloc_v2(void **address, size_t bytes) {
  *address = aligned_alloc(256, bytes);
  if (!*address)
    return LaunchFailed;
  for (size_t at = 0; at < bytes / sizeof(uint64_t); ++at)
    ((uint64_t *)*address)[at] = UINT64_MAX;
  return 0;
}

int cuMemAllocHost_v2(void **address, size_t bytes) {
  *address = calloc(bytes, 1);
  return 0;
}

int cuMemcpyAsync(void *to, const void *from, size_t bytes) {
  memmove(to, from, bytes);
  return 0;
}

int cuMemsetD16Async(uint16_t *to, uint16_t value, size_t count) {
  while (count-- > 0)
    to[count] = value;
  return 0;
}

int cuMemsetD32Async(uint32_t *to, uint32_t value, size_t count) {
  while (count-- > 0)
    to[count] = value;
  return 0;
}

int cuStreamSynchronize(void *stream) { return hasTrapped ? LaunchFailed : 0; }

int cuInit(unsigned flags) {
  for (emulatedThread = 0; emulatedThread < WarpSize; ++emulatedThread)
    createLane();
  return 0;
}

int cuGetErrorString(int result, const char **text) { return 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { return 0; }
int cuDeviceGetCount(int *count) {
  *count = 1;
  return 0;
}
int cuCtxPushCurrent_v2(void *context) { return 0; }
int cuCtxPopCurrent_v2(void **context) { return 0; }
int cuMemFree_v2(void *address) { return 0; }
