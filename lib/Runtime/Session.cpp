//===- Session.cpp - Receives hits and records the run --------------------===//

#include "Runtime/Probe.h"
#include "sonde/Runtime/Runtime.h"

#include <charconv>
#include <cstdlib>
#include <deque>
#include <utility>

using namespace sonde;
using record::Status;
using runtime::Probe;

/// How many hits of each probe are stored, besides its last.
static constexpr uint64_t kDefaultMaxHits = 100;

/// Reports a failure that the program has no way to hear of.
[[noreturn]] static void fail(const record::Error &error) {
  std::fprintf(stderr, "sonde: error: %s\n", error.message.c_str());
  std::fflush(nullptr);
  std::_Exit(2);
}

namespace {
/// The probes of one compiled module.
using Program = std::vector<Probe *>;

class Session {
public:
  /// Never destroyed, as other threads and destructors may still hit probes.
  static Session &get() {
    static auto *session = new Session;
    return *session;
  }

  Program &load(std::atomic<Program *> &state, const char *table);
  void hit(Probe &probe, const record::UnrankedMemRef *descriptors);
  const char *restart(const char *folder);

  SondeCallback preCallback = nullptr, postCallback = nullptr;
  void *userData = nullptr;

private:
  Status start(const char *folder);
  Status finish();

  std::mutex mutex;
  std::deque<Probe> probes;
  std::deque<Program> programs;
  record::UniqueNames names;

  bool hasStarted = false;
  /// It keeps its first error until the run is finished.
  std::optional<record::RunWriter> writer;
  uint64_t maxHits = kDefaultMaxHits;
  std::string message;
};
} // namespace

Status Session::start(const char *folder) {
  if (!std::exchange(hasStarted, true))
    std::atexit([] {
      std::scoped_lock lock(get().mutex);
      if (Status status = get().finish())
        fail(*status);
    });
  for (Probe &probe : probes)
    probe.numHits = probe.headerHit = 0;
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
  record::RunWriter opened;
  if (Status status = opened.open(folder))
    return status;
  for (const Probe &probe : probes)
    opened.addProbe(probe.info);
  return writer.emplace(std::move(opened)).flush();
}

Status Session::finish() {
  if (!writer)
    return std::nullopt;
  for (Probe &probe : probes) {
    std::scoped_lock lock(probe.headerMutex);
    if (probe.headerHit != 0)
      writer->addHit(probe.id, probe.headerHit, probe.header.c_str());
    if (uint64_t last = probe.numHits;
        last > maxHits && last != probe.headerHit)
      writer->addHit(probe.id, last, nullptr);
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

Program &Session::load(std::atomic<Program *> &state, const char *table) {
  std::scoped_lock lock(mutex);
  if (Program *loaded = state.load())
    return *loaded;
  if (!hasStarted) {
    const char *folder = std::getenv("SONDE_RUN_DIR");
    if (Status status = start(folder ? folder : "sonde-run"))
      fail(*status);
  }

  Program &program = programs.emplace_back();
  for (record::ProbeEntry &entry : record::decodeProbeTable(table)) {
    // Each module counts its probes from 1, so two modules can share names.
    entry.info.name = names.claim(std::move(entry.info.name));
    program.push_back(&probes.emplace_back(probes.size(), std::move(entry)));
    if (writer)
      writer->addProbe(probes.back().info);
  }
  if (writer)
    writer->flush();
  state.store(&program);
  return program;
}

void Session::hit(Probe &probe, const record::UnrankedMemRef *descriptors) {
  SondeHit hit{probe, descriptors, ++probe.numHits};
  SondeCallback callback = probe.info.isPost ? postCallback : preCallback;
  const char *header = callback ? callback(&hit, userData) : nullptr;

  if (hit.number <= maxHits) {
    std::scoped_lock lock(mutex);
    if (writer && !writer->addHit(probe.id, hit.number, header))
      writer->flush();
  } else if (header) {
    std::scoped_lock lock(probe.headerMutex);
    if (hit.number > probe.headerHit) {
      probe.header = header;
      probe.headerHit = hit.number;
    }
  }
}

/// The entry point that `record::kHitSymbol` names.
extern "C" SONDE_API void sonde_hit_v1(std::atomic<Program *> *state,
                                       const char *table, int64_t probe,
                                       const record::UnrankedMemRef *values) {
  Session &session = Session::get();
  Program *program = state->load(std::memory_order_acquire);
  if (!program)
    program = &session.load(*state, table);
  session.hit(*(*program)[probe], values);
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
