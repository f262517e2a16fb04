//===- Device.h - One GPU with one stream -----------------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_CUDA_DEVICE_H
#define SONDE_REFERENCE_CUDA_DEVICE_H

#include "Record/Run.h"

#include <deque>
#include <map>
#include <unordered_map>

namespace sonde::cuda {

/// All work runs in the order of the calls, and only `synchronize` waits for
/// it. It serves one thread at a time.
class Device {
public:
  struct Module {
    const char *ptx;
    void *handle = nullptr;
    /// By the address of the name, which is a constant of the program.
    std::unordered_map<const char *, void *> functions = {};
  };

  static Device &get();

  /// Does not touch the driver, as programs call it before `main`.
  Module *addModule(const char *ptx) {
    return &modules.emplace_back(Module{ptx});
  }
  /// Compiles the modules, which the first launch would do otherwise.
  void loadModules();
  void *getFunction(Module &module, const char *name);

  void *allocate(size_t bytes);
  void release(void *address);
  void *uploadOnce(const void *global, size_t bytes);
  /// The host may change a source at once, but has to synchronize before it
  /// reads a target.
  void copy(void *to, const void *from, size_t bytes);
  void synchronize();

  record::DeviceTraffic traffic;

private:
  /// Memory that is handed out from its front.
  struct Chunk {
    char *next, *end;
  };
  struct Download {
    void *to;
    const void *staged;
    size_t bytes;
  };

  bool isOnDevice(const void *address) const;
  bool isBeingDownloaded(const void *address, size_t bytes) const;
  void *allocateFresh(size_t bytes);
  char *stage(size_t bytes);

  std::deque<Module> modules;
  /// What the driver has given, from start to end.
  std::map<const char *, const char *> ranges;
  Chunk small = {};
  std::unordered_map<void *, size_t> sizes;
  std::unordered_map<size_t, std::vector<void *>> unused;
  size_t usedBytes = 0;
  /// An empty global may have the address of the next one.
  std::map<std::pair<const void *, size_t>, void *> globals;
  /// A copy to or from ordinary memory would wait, so each passes through one
  /// of these. `staging` is what is left of them until the next sync.
  std::vector<Chunk> pinned, staging;
  size_t stagedBytes = 0;
  std::vector<Download> downloads;
};

} // namespace sonde::cuda

#endif // SONDE_REFERENCE_CUDA_DEVICE_H
