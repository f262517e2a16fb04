//===- Device.cpp - One GPU with one stream -------------------------------===//

#include "Reference/Cuda/Device.h"
#include "Reference/Cuda/Driver.h"
#include "Runtime/Failure.h"

#include <algorithm>
#include <cstring>
#include <utility>

using namespace sonde::cuda;

/// The driver is slow to allocate, so small buffers are cut from chunks.
static constexpr size_t kAlignment = 256, kChunkBytes = 16 << 20,
                        kMaxSmallBytes = 1 << 20;

/// A loop that only uploads waits after this much, or it would pin all memory.
static constexpr size_t kMaxStagedBytes = size_t(4) << 30;

static size_t align(size_t bytes) {
  return (std::max<size_t>(bytes, 1) + kAlignment - 1) / kAlignment *
         kAlignment;
}

Device &Device::get() {
  // Never destroyed, as programs unload their modules after `main`.
  static auto *device = new Device;
  return *device;
}

void Device::loadModules() {
  DriverScope driver;
  for (Module &module : modules) {
    if (module.handle)
      continue;
    // The options are CU_JIT_ERROR_LOG_BUFFER and its size.
    char log[2048] = "";
    int options[] = {5, 6};
    size_t values[] = {reinterpret_cast<size_t>(log), sizeof log};
    Result result = driver->loadModule(&module.handle, module.ptx, 2, options,
                                       reinterpret_cast<void **>(values));
    if (result != 0 && *log)
      runtime::fail(std::string("the driver refuses the program's PTX: ") +
                    log);
    driver->check(result, "load the program's PTX");

    void *slot = nullptr;
    size_t bytes = 0;
    if (driver->getGlobal(&slot, &bytes, module.handle,
                          kernels::kFailureRecordSymbol) == 0)
      driver->check(driver->copy(slot,
                                 static_cast<const void *>(&driver->failure),
                                 bytes, nullptr),
                    "load the program's PTX");
  }
}

void *Device::getFunction(Module &module, const char *name) {
  void *&function = module.functions[name];
  if (!function) {
    loadModules();
    DriverScope driver;
    driver->check(driver->getFunction(&function, module.handle, name),
                  "find a kernel");
  }
  return function;
}

void *Device::allocateFresh(size_t bytes) {
  DriverScope driver;
  void *address = nullptr;
  Result result = driver->allocate(&address, bytes);
  if (result == kOutOfMemory) {
    // Giving memory back waits for the device.
    ++traffic.syncs;
    for (auto &[size, addresses] : unused) {
      if (size <= kMaxSmallBytes)
        continue;
      for (void *old : std::exchange(addresses, {})) {
        ranges.erase(static_cast<char *>(old));
        driver->check(driver->release(old), "free memory on the GPU");
      }
    }
    result = driver->allocate(&address, bytes);
  }
  if (result == kOutOfMemory)
    runtime::fail("out of memory on the GPU: the program asks for " +
                  std::to_string(bytes) + " bytes, with " +
                  std::to_string(usedBytes) + " in use");
  driver->check(result, "allocate memory on the GPU");
  ranges[static_cast<char *>(address)] = static_cast<char *>(address) + bytes;
  return address;
}

void *Device::allocate(size_t bytes) {
  bytes = align(bytes);
  void *address = nullptr;
  // What still uses it is earlier in the stream than what will.
  if (std::vector<void *> &addresses = unused[bytes]; !addresses.empty()) {
    address = addresses.back();
    addresses.pop_back();
  } else if (bytes > kMaxSmallBytes) {
    address = allocateFresh(bytes);
  } else {
    if (static_cast<size_t>(small.end - small.next) < bytes) {
      small.next = static_cast<char *>(allocateFresh(kChunkBytes));
      small.end = small.next + kChunkBytes;
    }
    address = std::exchange(small.next, small.next + bytes);
  }
  sizes[address] = bytes;
  traffic.peakBytes = std::max<uint64_t>(traffic.peakBytes, usedBytes += bytes);
  return address;
}

void Device::release(void *address) {
  size_t bytes = sizes[address];
  usedBytes -= bytes;
  unused[bytes].push_back(address);
}

void *Device::uploadOnce(const void *global, size_t bytes) {
  void *&address = globals[{global, bytes}];
  if (!address)
    copy(address = allocate(bytes), global, bytes);
  return address;
}

bool Device::isOnDevice(const void *address) const {
  auto after = ranges.upper_bound(static_cast<const char *>(address));
  return after != ranges.begin() &&
         std::less<>()(address, std::prev(after)->second);
}

bool Device::isBeingDownloaded(const void *address, size_t bytes) const {
  auto start = reinterpret_cast<uintptr_t>(address);
  return std::any_of(
      downloads.begin(), downloads.end(), [&](const Download &other) {
        auto otherStart = reinterpret_cast<uintptr_t>(other.to);
        return start < otherStart + other.bytes && otherStart < start + bytes;
      });
}

char *Device::stage(size_t bytes) {
  bytes = align(bytes);
  stagedBytes += bytes;
  for (Chunk &chunk : staging)
    if (static_cast<size_t>(chunk.end - chunk.next) >= bytes)
      return std::exchange(chunk.next, chunk.next + bytes);
  DriverScope driver;
  void *address = nullptr;
  size_t size = std::max(bytes, kChunkBytes);
  driver->check(driver->allocatePinned(&address, size), "pin host memory");
  auto *start = static_cast<char *>(address);
  pinned.push_back({start, start + size});
  staging.push_back({start + bytes, start + size});
  return start;
}

void Device::copy(void *to, const void *from, size_t bytes) {
  if (bytes == 0)
    return;
  if (!isOnDevice(from)) {
    if (stagedBytes > kMaxStagedBytes || isBeingDownloaded(from, bytes))
      synchronize();
    ++traffic.uploads;
    from = std::memcpy(stage(bytes), from, bytes);
  }
  if (!isOnDevice(to)) {
    ++traffic.downloads;
    char *staged = stage(bytes);
    downloads.push_back({std::exchange(to, staged), staged, bytes});
  }
  DriverScope driver;
  driver->check(driver->copy(to, from, bytes, nullptr), "copy memory");
}

void Device::synchronize() {
  DriverScope driver;
  ++traffic.syncs;
  driver->check(driver->synchronize(nullptr), "run the program on the GPU");
  for (const Download &download : std::exchange(downloads, {}))
    std::memcpy(download.to, download.staged, download.bytes);
  staging = pinned;
  stagedBytes = 0;
}
