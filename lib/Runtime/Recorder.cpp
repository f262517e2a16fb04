//===- Recorder.cpp - Records the hits of one run -------------------------===//

#include "Runtime/Recorder.h"
#include "Record/Header.h"
#include "Runtime/Probes/Statistics.h"
#include "Support/Printable.h"

using namespace sonde;
using namespace sonde::runtime;
using record::Status;

Recorder::Recorder(Settings given)
    : settings(std::move(given)), isTimed(settings.has("time")),
      hasStatistics(settings.has("stats")) {}

Status Recorder::open(const std::filesystem::path &folder, unsigned launch) {
  if (Status status = writer.open(folder, launch, settings.builtins))
    return status;
  if (settings.has("nan"))
    nanProbe.emplace(writer);
  if (settings.has("dump"))
    dumper.emplace(writer.getFolder(), settings);
  return std::nullopt;
}

void Recorder::addModule(std::deque<Probe> &probes) {
  std::scoped_lock lock(mutex);
  std::vector<const record::ProbeInfo *> infos;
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

void Recorder::checkForNan(const SondeHit &hit) {
  if (!nanProbe || isClosed)
    return;
  std::optional<blame::Suspect> suspect = NanProbe::observe(hit);
  if (!suspect)
    return;
  std::scoped_lock lock(mutex);
  if (!isClosed && nanProbe->store(hit.probe, *suspect) && announcesNan)
    std::fprintf(stderr, "sonde: found a NaN; see 'sonde report %s'\n",
                 printable(writer.getFolder().string()).c_str());
}

std::vector<record::Observation> Recorder::observe(const SondeHit &hit) {
  std::vector<record::Observation> observations;
  const Probe &probe = hit.probe;
  for (size_t value = 0; value < probe.values.size(); ++value) {
    if (!probe.info.isSubject(value) || !probe.values[value].layout.hasData())
      continue;
    record::Observation seen;
    if (Status status =
            dumper ? dumper->dump(hit, value, seen.file) : Status()) {
      std::scoped_lock lock(mutex);
      writer.addError(*status);
    }
    // A diff needs statistics beside the dumps, and where there is none.
    if (!hasStatistics && seen.file.empty() && hit.number > settings.maxHits)
      continue;
    record::ArrayView array = hit.getView(value);
    seen.statistics = computeStatistics(array, probe.values[value].read);
    seen.value = value;
    seen.dtype = array.type->name;
    seen.shape = std::move(array.shape);
    observations.push_back(std::move(seen));
  }
  return observations;
}

void Recorder::write(const Probe &probe, record::Hit hit) {
  if (hasStatistics)
    hit.header = (hit.header ? *hit.header + '\n' : "") +
                 describeStatistics(probe.info, hit.observations);
  writer.addHit(hit);
}

void Recorder::addHit(const SondeHit &hit, const char *header,
                      const std::optional<record::Timing> &timing) {
  if (isClosed)
    return;
  Probe &probe = hit.probe;
  writer.markLastHit(probe.id, hit.number);
  checkForNan(hit);
  bool isListed = hit.number <= settings.maxHits;
  if (!isListed && !header && !hasStatistics && !dumper)
    return;

  record::Hit recorded{probe.id, hit.number, std::nullopt, {}, timing};
  if (header)
    recorded.header = header;
  if (hasStatistics || dumper)
    recorded.observations = observe(hit);
  for (const record::Observation &seen : recorded.observations) {
    isListed |= !seen.file.empty();
    std::scoped_lock lock(probe.mutex);
    probe.extent.add(*seen.statistics);
  }
  if (isListed) {
    std::scoped_lock lock(mutex);
    if (!isClosed)
      write(probe, std::move(recorded));
  } else if (header || hasStatistics) {
    std::scoped_lock lock(probe.mutex);
    if (hit.number > probe.lastKept.number)
      probe.lastKept = std::move(recorded);
  }
}

Status Recorder::close() {
  std::scoped_lock lock(mutex);
  isClosed = true;
  for (std::deque<Probe> *probes : modules) {
    for (Probe &probe : *probes) {
      std::scoped_lock probeLock(probe.mutex);
      uint64_t numHits = probe.numHits;
      if (probe.lastKept.number > 0)
        write(probe, probe.lastKept);
      if (numHits > 0 && !probe.info.isExit())
        writer.addTotals(probe.id, {numHits, probe.nanoseconds,
                                    probe.ownNanoseconds, probe.extent});
    }
  }
  if (nanProbe)
    nanProbe->close();
  return writer.close(dumper ? std::optional(dumper->getCounts())
                             : std::nullopt);
}
