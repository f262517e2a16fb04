//===- Recorder.cpp - Records the hits of one run -------------------------===//

#include "Runtime/Recorder.h"
#include "Record/Header.h"
#include "Support/Printable.h"

#include <utility>

using namespace sonde;
using namespace sonde::runtime;
using record::Status;

Recorder::Recorder(Settings given)
    : settings(std::move(given)), isTimed(settings.has("time")),
      hasStatistics(settings.has("stats")) {}

Status Recorder::open(const std::filesystem::path &folder, unsigned launch) {
  SONDE_RETURN_IF_FAILED(writer.open(folder, launch, settings.builtins));
  if (settings.has("nan"))
    nanProbe.emplace(writer);
  if (settings.has("dump"))
    dumper.emplace(writer.getFolder(), settings);
  return Status::success();
}

void Recorder::addModule(std::deque<Probe> &probes) {
  std::scoped_lock lock(mutex);
  std::vector<const plan::ProbeInfo *> infos;
  infos.reserve(probes.size());
  for (const Probe &probe : probes)
    if (!probe.info.isExit())
      infos.push_back(&probe.info);
  size_t id = writer.addProbes(modules.size(), infos);
  for (Probe &probe : probes)
    probe.id = id++;
  modules.push_back(&probes);
  if (nanProbe)
    nanProbe->addModule(probes);
}

void Recorder::checkForNan(const SeenHit &hit) {
  if (!nanProbe || isClosed)
    return;
  std::optional<blame::Suspect> suspect = NanProbe::observe(hit);
  if (!suspect)
    return;
  std::scoped_lock lock(mutex);
  if (!isClosed && nanProbe->store(hit.source, *suspect) && announcesNan)
    std::fprintf(stderr, "sonde: found a NaN; see 'sonde report %s'\n",
                 printable(writer.getFolder().string()).c_str());
}

std::vector<record::Observation> Recorder::observe(const SeenHit &hit) {
  std::vector<record::Observation> observations;
  const Probe &probe = hit.source;
  for (size_t value = 0; value < probe.info.values.size(); ++value) {
    if (!probe.info.isSubject(value))
      continue;
    std::string file;
    if (dumper) {
      if (Status status = dumper->dump(hit, value, file); failed(status)) {
        std::scoped_lock lock(mutex);
        writer.addError(status.getError());
      }
    }
    // A diff needs statistics beside the dumps, and where there is none.
    if (!hasStatistics && file.empty() && hit.hit > settings.maxHits)
      continue;
    if (std::optional<record::Observation> seen = hit.summarize(value)) {
      seen->file = std::move(file);
      observations.push_back(std::move(*seen));
    }
  }
  return observations;
}

void Recorder::write(const Probe &probe, record::Hit hit) {
  if (hasStatistics && !(hit.header && hit.observations.empty()))
    hit.header = (hit.header ? *hit.header + '\n' : "") +
                 describeStatistics(probe.info, hit.observations);
  writer.addHit(hit);
}

void Recorder::addHit(const SeenHit &hit, const char *header,
                      const std::optional<record::Timing> &timing) {
  Probe &probe = hit.source;
  if (isClosed)
    return;
  if (probe.info.isExit())
    return checkForNan(hit);
  writer.markLastHit(probe.id, hit.hit);
  if (!hasNewHits.load(std::memory_order_relaxed))
    hasNewHits = true;
  checkForNan(hit);
  bool isListed = hit.hit <= settings.maxHits;
  if (!isListed && !header && !hasStatistics && !dumper)
    return;

  record::Hit recorded{probe.id, hit.hit, std::nullopt, {}, timing, hit.step};
  if (header)
    recorded.header = header;
  if (hasStatistics || dumper)
    recorded.observations = observe(hit);
  for (const record::Observation &seen : recorded.observations)
    isListed |= !seen.file.empty();
  addRanges(probe, hit.step, recorded.observations);
  if (isListed) {
    std::scoped_lock lock(mutex);
    if (!isClosed)
      write(probe, std::move(recorded));
  } else if (header || hasStatistics) {
    std::scoped_lock lock(probe.mutex);
    if (hit.hit > probe.lastKept.number)
      probe.lastKept = std::move(recorded);
  }
}

void Recorder::addRanges(Probe &probe, std::optional<uint64_t> step,
                         const std::vector<record::Observation> &observations) {
  for (const record::Observation &seen : observations) {
    std::scoped_lock lock(probe.mutex);
    probe.extent.add(*seen.summary);
  }
  if (step) {
    std::scoped_lock lock(mutex);
    stepRanges.add(probe.info, *step, observations);
  }
}

void Recorder::addFindings(blame::TableFindings findings, size_t firstId,
                           std::optional<uint64_t> step) {
  std::scoped_lock lock(mutex);
  if (nanProbe)
    nanProbe->addFindings(std::move(findings), firstId, step);
}

Status Recorder::addResult(std::string name, const record::ArrayView &array) {
  record::Observation stored{0, array.type, array.shape, std::nullopt, ""};
  if (dumper)
    SONDE_RETURN_IF_FAILED(dumper->dumpResult(array, stored.file));
  std::scoped_lock lock(mutex);
  if (!stored.file.empty())
    writer.addResult(std::move(name), std::move(stored));
  return Status::success();
}

bool Recorder::hasFinding() {
  std::scoped_lock lock(mutex);
  return nanProbe && nanProbe->hasFinding();
}

void Recorder::writeTotals() {
  writer.clearTotals();
  for (std::deque<Probe> *probes : modules) {
    for (Probe &probe : *probes) {
      std::scoped_lock probeLock(probe.mutex);
      uint64_t numHits = probe.numHits;
      if (probe.lastKept.number > 0)
        write(probe, std::exchange(probe.lastKept, {}));
      if (numHits > 0 && !probe.info.isExit())
        writer.addTotals(probe.id, {numHits, probe.nanoseconds,
                                    probe.ownNanoseconds, probe.extent});
    }
  }
}

Status Recorder::resume() {
  std::scoped_lock lock(mutex);
  isClosed = false;
  return writer.resume();
}

Status Recorder::close() {
  std::scoped_lock lock(mutex);
  isClosed = true;
  if (hasNewHits.exchange(false))
    writeTotals();
  stepRanges.flush();
  if (nanProbe)
    nanProbe->conclude();
  return writer.complete(dumper ? std::optional(dumper->getCounts())
                                : std::nullopt);
}
