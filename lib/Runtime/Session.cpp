//===- Session.cpp - Receives hits and records the run --------------------===//

#include "Runtime/Failure.h"
#include "Runtime/Probe.h"
#include "sonde/Runtime/Runtime.h"

#include <charconv>
#include <cstdlib>
#include <deque>

using namespace sonde;
using record::Status;
using runtime::Probe;

/// How many hits of each probe are stored, besides its last.
static constexpr uint64_t kDefaultMaxHits = 100;

namespace {
/// The probes of one compiled module.
struct Module {
  std::deque<Probe> probes;
  /// A module joins a run at its first hit in it.
  std::atomic<bool> isInRun = false;
};

class Session {
public:
  /// Never destroyed, as other threads and destructors may still hit probes.
  static Session &get() {
    static auto *session = new Session;
    return *session;
  }

  Module &join(std::atomic<Module *> &state, const char *table);
  void hit(Probe &probe, const record::UnrankedMemRef *descriptors);
  const char *restart(const char *folder);

  SondeCallback preCallback = nullptr, postCallback = nullptr;
  void *userData = nullptr;

private:
  Status start(const char *folder);
  Status finish();

  std::mutex mutex;
  std::deque<Module> loaded;
  std::vector<Module *> inRun;

  bool hasStarted = false;
  /// It keeps its first error until the run is finished.
  std::optional<record::RunWriter> writer;
  uint64_t maxHits = kDefaultMaxHits;
  std::string message;
};
} // namespace

Status Session::start(const char *folder) {
  if (!hasStarted)
    std::atexit([] {
      std::scoped_lock lock(get().mutex);
      if (Status status = get().finish())
        runtime::fail(status->message);
    });
  hasStarted = true;
  for (Module *module : inRun)
    module->isInRun = false;
  inRun.clear();
  if (!folder || !*folder)
    return std::nullopt;

  maxHits = kDefaultMaxHits;
  if (const char *limit = std::getenv("SONDE_MAX_HITS")) {
    std::string_view text = limit;
    auto [end, code] = std::from_chars(text.begin(), text.end(), maxHits);
    if (code != std::errc() || end != text.end())
      return record::Error{"SONDE_MAX_HITS must be a whole number, but is '" +
                           std::string(text) + "'"};
  }
  Status status = writer.emplace().open(folder);
  if (status)
    writer.reset();
  return status;
}

Status Session::finish() {
  if (!writer)
    return std::nullopt;
  for (Module *module : inRun) {
    for (Probe &probe : module->probes) {
      std::scoped_lock lock(probe.headerMutex);
      if (probe.headerHit != 0)
        writer->addHit(probe.id, probe.headerHit, probe.header.c_str());
      if (uint64_t last = probe.numHits;
          last > maxHits && last != probe.headerHit)
        writer->addHit(probe.id, last, nullptr);
    }
  }
  Status status = writer->close();
  writer.reset();
  return status;
}

const char *Session::restart(const char *folder) {
  std::scoped_lock lock(mutex);
  Status status = finish();
  if (!status)
    status = start(folder);
  if (!status)
    return nullptr;
  message = status->message;
  return message.c_str();
}

Module &Session::join(std::atomic<Module *> &state, const char *table) {
  std::scoped_lock lock(mutex);
  if (!hasStarted) {
    const char *folder = std::getenv("SONDE_RUN_DIR");
    if (Status status = start(folder ? folder : "sonde-run"))
      runtime::fail(status->message);
  }
  Module *module = state;
  if (!module) {
    module = &loaded.emplace_back();
    for (record::ProbeEntry &entry : record::decodeProbeTable(table))
      module->probes.emplace_back(std::move(entry));
    state = module;
  }
  if (module->isInRun)
    return *module;

  for (Probe &probe : module->probes) {
    probe.numHits = probe.headerHit = 0;
    if (writer)
      probe.id = writer->addProbe(inRun.size(), probe.info);
  }
  if (writer)
    writer->flush();
  inRun.push_back(module);
  module->isInRun = true;
  return *module;
}

void Session::hit(Probe &probe, const record::UnrankedMemRef *descriptors) {
  SondeHit hit{probe, descriptors, ++probe.numHits};
  SondeCallback callback = probe.info.isPost ? postCallback : preCallback;
  const char *header = callback ? callback(&hit, userData) : nullptr;

  if (hit.number <= maxHits) {
    std::scoped_lock lock(mutex);
    if (writer) {
      writer->addHit(probe.id, hit.number, header);
      writer->flush();
    }
  } else if (header) {
    std::scoped_lock lock(probe.headerMutex);
    if (hit.number > probe.headerHit) {
      probe.header = header;
      probe.headerHit = hit.number;
    }
  }
}

/// The entry point that `record::kHitSymbol` names.
extern "C" SONDE_API void sonde_hit_v1(std::atomic<Module *> *state,
                                       const char *table, int64_t probe,
                                       const record::UnrankedMemRef *values) {
  Session &session = Session::get();
  Module *module = *state;
  if (!module || !module->isInRun)
    module = &session.join(*state, table);
  session.hit(module->probes[probe], values);
}

int sondeGetRuntimeVersion() { return SONDE_RUNTIME_VERSION; }

void sondeSetCallbacks(SondeCallback pre, SondeCallback post, void *userData) {
  Session &session = Session::get();
  session.preCallback = pre;
  session.postCallback = post;
  session.userData = userData;
}

const char *sondeStartRun(const char *folder) {
  return Session::get().restart(folder);
}

const char *sondeFinishRun() { return Session::get().restart(nullptr); }
