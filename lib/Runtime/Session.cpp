//===- Session.cpp - Receives hits, and starts and ends runs --------------===//

#include "Record/FolderClaim.h"
#include "Runtime/ClaimedRun.h"
#include "Runtime/Failure.h"
#include "Runtime/Probes/Timer.h"
#include "Runtime/Recorder.h"
#include "sonde/Runtime/Runtime.h"

#include <cstdlib>
#include <utility>

using namespace sonde;
using namespace sonde::runtime;
using record::Status;

namespace {
/// The probes of one compiled module.
struct Module {
  explicit Module(const char *table);

  std::deque<Probe> probes;
  /// Whether each probe is on: it is selected, and someone listens.
  std::vector<char> isOn;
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
  /// With a `launch`, the caller has claimed the folder.
  const char *restart(const char *folder, std::optional<unsigned> launch = {});
  const char *setOption(const char *name, const char *value);
  void setCallbacks(SondeCallback pre, SondeCallback post, void *userData);

private:
  Status start(const char *folder, std::optional<unsigned> launch = {});
  Status claimFolder(const char *folder, unsigned &launch);
  Status finish();
  void switchProbes(Module &module);
  const char *keep(const Status &status);

  std::mutex mutex;
  std::deque<Module> loaded;
  SondeCallback preCallback = nullptr, postCallback = nullptr;
  void *userData = nullptr;
  std::map<std::string, std::string> options;
  Settings settings;

  unsigned numRuns = 0;
  /// It outlives its run, for the same reason as the session.
  std::unique_ptr<Recorder> recorder;
  bool isRecording = false;
  std::optional<record::FolderClaim> claim;
  /// The last launch of this process in each folder.
  std::map<std::string, unsigned> launches;
  std::string message;
};
} // namespace

Module::Module(const char *table) {
  std::vector<const record::ProbeInfo *> infos;
  for (record::ProbeEntry &entry : record::decodeProbeTable(table))
    infos.push_back(&probes.emplace_back(std::move(entry), infos.size()).info);
  for (auto [pre, post] : record::pairProbes(infos))
    probes[pre].partner = &probes[post];
  isOn.resize(probes.size());
}

Status Session::claimFolder(const char *folder, unsigned &launch) {
  if (Status status = claim.emplace().take(folder))
    return status;
  // Ranks that start several runs count them alike, whichever is ahead.
  unsigned &last = launches[folder];
  launch = last = last == 0 ? claim->getLaunch() : last + 1;
  return std::nullopt;
}

Status Session::start(const char *folder, std::optional<unsigned> launch) {
  if (numRuns++ == 0)
    std::atexit([] {
      std::scoped_lock lock(get().mutex);
      if (Status status = get().finish())
        fail(status->message);
    });
  for (Module &module : loaded)
    module.isInRun = false;
  recorder.reset();
  settings = {};
  if (Status status = settings.load(options); status || !folder || !*folder)
    return status;
  recorder = std::make_unique<Recorder>(settings);
  Status status = launch ? Status() : claimFolder(folder, launch.emplace());
  if (!status)
    status = recorder->open(folder, *launch);
  isRecording = !status;
  if (status) {
    recorder.reset();
    claim.reset();
  }
  return status;
}

Status Session::finish() {
  Status status =
      std::exchange(isRecording, false) ? recorder->close() : Status();
  claim.reset();
  return status;
}

const char *Session::keep(const Status &status) {
  return status ? (message = status->message).c_str() : nullptr;
}

const char *Session::restart(const char *folder,
                             std::optional<unsigned> launch) {
  std::scoped_lock lock(mutex);
  Status status = finish();
  return keep(status ? status : start(folder, launch));
}

const char *Session::setOption(const char *name, const char *value) {
  std::scoped_lock lock(mutex);
  Status status = Settings().set(name ? name : "", value ? value : "");
  if (!status)
    options[name] = value ? value : "";
  return keep(status);
}

void Session::switchProbes(Module &module) {
  for (size_t index = 0; index < module.probes.size(); ++index) {
    const Probe &probe = module.probes[index];
    SondeCallback callback = probe.info.isPost ? postCallback : preCallback;
    bool isOn = probe.info.isExit()
                    ? isRecording && settings.has("nan")
                    : probe.isSelected && (isRecording || callback);
    module.isOn[index] = static_cast<char>(isOn);
  }
}

void Session::setCallbacks(SondeCallback pre, SondeCallback post, void *data) {
  std::scoped_lock lock(mutex);
  preCallback = pre;
  postCallback = post;
  userData = data;
  for (Module &module : loaded)
    switchProbes(module);
}

Module &Session::join(std::atomic<Module *> &state, const char *table) {
  std::scoped_lock lock(mutex);
  if (numRuns == 0) {
    const char *folder = std::getenv("SONDE_RUN_DIR");
    if (Status status = start(folder ? folder : "sonde-run"))
      fail(status->message);
    if (recorder)
      recorder->announcesNan = true;
  }
  if (!state)
    state = &loaded.emplace_back(table);
  Module &module = *state;
  if (module.isInRun)
    return module;

  for (Probe &probe : module.probes) {
    probe.isSelected = settings.selects(probe.info.name);
    probe.numHits = probe.nanoseconds = probe.ownNanoseconds = 0;
    probe.lastKept = {};
    probe.extent = {};
  }
  if (isRecording)
    recorder->addModule(module.probes);
  switchProbes(module);
  module.isInRun = true;
  return module;
}

void Session::hit(Probe &probe, const record::UnrankedMemRef *descriptors) {
  if (probe.info.isExit()) {
    if (recorder)
      recorder->checkForNan({probe, descriptors, ++probe.numHits});
    return;
  }
  std::optional<HitTimer> timer;
  if (recorder && recorder->isTimed)
    timer.emplace(probe, numRuns);
  SondeHit hit{probe, descriptors, ++probe.numHits};
  SondeCallback callback = probe.info.isPost ? postCallback : preCallback;
  const char *header = callback ? callback(&hit, userData) : nullptr;
  if (recorder)
    recorder->addHit(hit, header, timer ? timer->timing : std::nullopt);
}

/// It is apart, so that a probe which is off needs no stack frame.
[[gnu::noinline]] static void handleHit(std::atomic<Module *> &state,
                                        const char *table, int64_t probe,
                                        const record::UnrankedMemRef *values) {
  Session &session = Session::get();
  Module *module = state;
  if (!module || !module->isInRun)
    module = &session.join(state, table);
  if (module->isOn[probe])
    session.hit(module->probes[probe], values);
}

/// The entry point that `record::kHitSymbol` names.
extern "C" SONDE_API void sonde_hit_v1(std::atomic<Module *> *state,
                                       const char *table, int64_t probe,
                                       const record::UnrankedMemRef *values) {
  Module *module = *state;
  if (!module || !module->isInRun || module->isOn[probe])
    handleHit(*state, table, probe, values);
}

int sondeGetRuntimeVersion() { return SONDE_RUNTIME_VERSION; }

void sondeSetCallbacks(SondeCallback pre, SondeCallback post, void *userData) {
  Session::get().setCallbacks(pre, post, userData);
}

const char *sondeSetOption(const char *name, const char *value) {
  return Session::get().setOption(name, value);
}

const char *sondeStartRun(const char *folder) {
  return Session::get().restart(folder);
}

const char *sonde_start_claimed_run_v1(const char *folder, unsigned launch) {
  return Session::get().restart(folder, launch);
}

const char *sondeFinishRun() { return Session::get().restart(nullptr); }
