//===- TestCudaDriver.c - A driver that runs no kernel --------------------===//
//
// It stands in for libcuda.so.1, and prints what a program asks of it. Its
// device memory cannot be touched, so a host that reads any crashes.
//
//===----------------------------------------------------------------------===//

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { OutOfMemory = 2, NoDevice = 100, NoContext = 201, NotFound = 500 };

enum { NumDevices = 4 };

static int numContexts;
static const size_t capacity = (size_t)1 << 30;
static char *memory;
static size_t used;

static int isOnDevice(const char *address) {
  return address >= memory && address < memory + capacity;
}

int cuInit(unsigned flags) {
  memory = mmap(NULL, capacity, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return getenv("TEST_NO_DEVICE") ? NoDevice : 0;
}

int cuGetErrorString(int result, const char **text) {
  *text = result == NoDevice ? "no device" : NULL;
  return 0;
}

int cuDeviceGetCount(int *count) {
  *count = NumDevices;
  return 0;
}

int cuDeviceGet(int *device, int ordinal) {
  if (getenv("TEST_SHOW_DEVICE"))
    printf("driver: device %d\n", ordinal);
  *device = ordinal;
  return ordinal < NumDevices ? 0 : NoDevice;
}

int cuDevicePrimaryCtxRetain(void **context, int device) { return 0; }

int cuCtxPushCurrent_v2(void *context) {
  ++numContexts;
  return 0;
}

int cuCtxPopCurrent_v2(void **context) {
  return numContexts-- > 0 ? 0 : NoContext;
}

__attribute__((destructor)) static void checkContexts(void) {
  if (numContexts != 0)
    puts("driver: a context is left current");
}

static int announce(const char *action) {
  printf("driver: %s\n", action);
  return numContexts > 0 ? 0 : NoContext;
}

int cuModuleGetGlobal_v2(void) { return NotFound; }
int cuMemFree_v2(void *address) { return 0; }
int cuMemsetD16Async(void) { return announce("fill"); }
int cuMemsetD32Async(void) { return announce("fill"); }
int cuLaunchKernel(void) { return announce("launch"); }
int cuStreamSynchronize(void *stream) { return announce("sync"); }

int cuModuleLoadDataEx(const void **module, const char *ptx) {
  *module = ptx;
  return 0;
}

int cuModuleGetFunction(void **function, const char *ptx, const char *name) {
  *function = strstr(ptx, name);
  return *function ? 0 : NotFound;
}

int cuMemAlloc_v2(void **address, size_t bytes) {
  if (bytes > capacity - used)
    return OutOfMemory;
  *address = memory + used;
  used += bytes;
  return 0;
}

int cuMemAllocHost_v2(void **address, size_t bytes) {
  *address = calloc(bytes, 1);
  return 0;
}

int cuMemcpyAsync(char *to, const char *from, size_t bytes) {
  printf("driver: %s %zu\n", isOnDevice(to) ? "upload" : "download", bytes);
  for (size_t at = 0; at < bytes && !isOnDevice(to); ++at)
    to[at] = 0;
  return numContexts > 0 ? 0 : NoContext;
}
