//===- Session.cpp - Receives hits, and starts and ends runs --------------===//

#include "Record/FolderClaim.h"
#include "Runtime/CalledHit.h"
#include "Runtime/ClaimedRun.h"
#include "Runtime/Failure.h"
#include "Runtime/Module.h"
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
struct CompiledModule : Module {
  explicit CompiledModule(const char *plan)
      : Module(record::decodeCompiledPlan(plan)), isOn(probes.size()) {}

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

  CompiledModule &join(std::atomic<CompiledModule *> &state, const char *plan);
  void hit(Probe &probe, const debug_to_calls::UnrankedMemRef *descriptors);
  /// With a `launch`, the caller has claimed the folder.
  const char *restart(const char *folder, std::optional<unsigned> launch = {});
  const char *setOption(const char *name, const char *value);
  void setCallbacks(SondeCallback pre, SondeCallback post, void *userData);

private:
  Status start(const char *folder, std::optional<unsigned> launch = {});
  Status claimFolder(const char *folder, unsigned &launch);
  Status openRecorder(const char *folder, std::optional<unsigned> launch);
  Status finish();
  void switchProbes(CompiledModule &module);
  const char *keep(const Status &status);

  std::mutex mutex;
  std::deque<CompiledModule> loaded;
  SondeCallback preCallback = nullptr, postCallback = nullptr;
  void *userData = nullptr;
  std::map<std::string, std::string> options;
  Settings settings;

  unsigned numRuns = 0;
  /// At exit it is closed but kept, for the same reason as the session.
  std::unique_ptr<Recorder> recorder;
  bool isRecording = false;
  std::optional<record::FolderClaim> claim;
  /// The last launch of this process in each folder.
  std::map<std::string, unsigned> launches;
  std::string message;
};
} // namespace

Status Session::claimFolder(const char *folder, unsigned &launch) {
  SONDE_RETURN_IF_FAILED(claim.emplace().take(folder));
  // Ranks that start several runs count them alike, whichever is ahead.
  unsigned &last = launches[folder];
  launch = last = last == 0 ? claim->getLaunch() : last + 1;
  return Status::success();
}

Status Session::start(const char *folder, std::optional<unsigned> launch) {
  if (numRuns++ == 0)
    std::atexit([] {
      std::scoped_lock lock(get().mutex);
      if (Status status = get().finish(); failed(status))
        fail(status.getMessage());
    });
  for (CompiledModule &module : loaded)
    module.isInRun = false;
  recorder.reset();
  settings = {};
  SONDE_RETURN_IF_FAILED(settings.load(options));
  if (!folder || !*folder)
    return Status::success();
  Status status = openRecorder(folder, launch);
  isRecording = succeeded(status);
  if (!isRecording) {
    recorder.reset();
    claim.reset();
  }
  return status;
}

Status Session::openRecorder(const char *folder,
                             std::optional<unsigned> launch) {
  if (!launch)
    SONDE_RETURN_IF_FAILED(claimFolder(folder, launch.emplace()));
  recorder = std::make_unique<Recorder>(settings);
  return recorder->open(folder, *launch);
}

Status Session::finish() {
  Status status = isRecording ? recorder->close() : Status::success();
  isRecording = false;
  claim.reset();
  return status;
}

const char *Session::keep(const Status &status) {
  if (succeeded(status))
    return nullptr;
  message = status.getMessage();
  return message.c_str();
}

const char *Session::restart(const char *folder,
                             std::optional<unsigned> launch) {
  std::scoped_lock lock(mutex);
  if (const char *error = keep(finish()))
    return error;
  return keep(start(folder, launch));
}

const char *Session::setOption(const char *name, const char *value) {
  std::scoped_lock lock(mutex);
  Status status = Settings().set(name ? name : "", value ? value : "");
  if (succeeded(status))
    options[name] = value ? value : "";
  return keep(status);
}

void Session::switchProbes(CompiledModule &module) {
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
  for (CompiledModule &module : loaded)
    switchProbes(module);
}

CompiledModule &Session::join(std::atomic<CompiledModule *> &state,
                              const char *plan) {
  std::scoped_lock lock(mutex);
  if (numRuns == 0) {
    const char *folder = std::getenv("SONDE_RUN_DIR");
    if (Status status = start(folder ? folder : "sonde-run"); failed(status))
      fail(status.getMessage());
    if (recorder)
      recorder->announcesNan = true;
  }
  if (!state)
    state = &loaded.emplace_back(plan);
  CompiledModule &module = *state;
  if (module.isInRun)
    return module;

  module.prepareForRun(settings);
  if (isRecording)
    recorder->addModule(module.probes);
  switchProbes(module);
  module.isInRun = true;
  return module;
}

void Session::hit(Probe &probe,
                  const debug_to_calls::UnrankedMemRef *descriptors) {
  if (probe.info.isExit()) {
    if (recorder)
      recorder->addHit(CalledHit({probe, descriptors, ++probe.numHits}),
                       /*header=*/nullptr, /*timing=*/std::nullopt);
    return;
  }
  std::optional<HitTimer> timer;
  if (recorder && recorder->isTimed)
    timer.emplace(probe, numRuns);
  SondeHit hit{probe, descriptors, ++probe.numHits};
  SondeCallback callback = probe.info.isPost ? postCallback : preCallback;
  const char *header = callback ? callback(&hit, userData) : nullptr;
  if (recorder)
    recorder->addHit(CalledHit(hit), header,
                     timer ? timer->timing : std::nullopt);
}

/// It is apart, so that a probe which is off needs no stack frame.
[[gnu::noinline]] static void
handleHit(std::atomic<CompiledModule *> &state, const char *plan, int64_t probe,
          const debug_to_calls::UnrankedMemRef *values) {
  Session &session = Session::get();
  CompiledModule *module = state;
  if (!module || !module->isInRun)
    module = &session.join(state, plan);
  if (module->isOn[probe])
    session.hit(module->probes[probe], values);
}

/// The entry point that `debug_to_calls::kHitSymbol` names.
extern "C" SONDE_API void
sonde_hit_v1(std::atomic<CompiledModule *> *state, const char *plan,
             int64_t probe, const debug_to_calls::UnrankedMemRef *values) {
  CompiledModule *module = *state;
  if (!module || !module->isInRun || module->isOn[probe])
    handleHit(*state, plan, probe, values);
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
