//===- Run.cpp - C API that stores and judges runs ------------------------===//

#include "sonde-c/Run.h"
#include "CAPI/Values.h"
#include "Record/FolderClaim.h"
#include "Runtime/GivenTable.h"
#include "Runtime/Module.h"
#include "Runtime/Recorder.h"

using namespace sonde;
using record::Error;
using record::Status;

struct SondeRun {
  Status setOption(const char *name, const char *value);
  Status open(const char *folder);
  Status addPlan(const char *json, size_t *number);
  Status addHit(size_t plan, size_t position, const SondeSeenValue *values,
                size_t numValues, const char *header);
  Status addManifest(const char *json, size_t *number);
  Status addTable(size_t plan, const SondeSeenValue *table,
                  const SondeSeenValue *rows, const bool *chosen);
  Status addResult(const char *name, const SondeSeenValue *value);
  Status addVanishedNan();
  Status addGap(const char *what);
  Status addFile(const char *name, const char *text);
  Status pause(bool goesOn = false);
  Status resume();
  Status close();
  Status checkIsOpen() const;
  Status addModule(record::Plan plan, size_t *number);
  const char *keep(const Status &status);

  runtime::Settings settings;
  std::optional<record::FolderClaim> claim;
  std::deque<runtime::Module> modules;
  std::map<size_t, record::StoredManifest> manifests;
  std::optional<runtime::Recorder> recorder;
  std::optional<uint64_t> step, numSteps;
  bool isPaused = false;
  std::string message;
};

const char *SondeRun::keep(const Status &status) {
  if (succeeded(status))
    return nullptr;
  message = status.getMessage();
  return message.c_str();
}

Status SondeRun::checkIsOpen() const {
  if (!claim)
    return Error{"the run is not open"};
  return isPaused ? Error{"the run is paused"} : Status::success();
}

Status SondeRun::setOption(const char *name, const char *value) {
  if (recorder)
    return Error{"options have to be set before the run is opened"};
  runtime::Settings changed = settings;
  SONDE_RETURN_IF_FAILED(changed.set(name ? name : "", value ? value : ""));
  if (changed.has("time"))
    return Error{"the time probe needs a program that calls Sonde's runtime"};
  settings = std::move(changed);
  return Status::success();
}

Status SondeRun::open(const char *folder) {
  if (recorder)
    return Error{"the run has been opened before"};
  if (!folder || !*folder)
    return Error{"the run needs a folder"};
  Status status = claim.emplace().take(folder);
  if (succeeded(status))
    status = recorder.emplace(settings).open(folder, claim->getLaunch());
  if (failed(status)) {
    recorder.reset();
    claim.reset();
  }
  return status;
}

Status SondeRun::addPlan(const char *json, size_t *number) {
  SONDE_RETURN_IF_FAILED(checkIsOpen());
  record::Plan plan;
  if (Status status = parsePlan(json ? json : "", plan); failed(status))
    return Error{"cannot read the plan: " + status.getMessage()};
  return addModule(std::move(plan), number);
}

Status SondeRun::addManifest(const char *json, size_t *number) {
  SONDE_RETURN_IF_FAILED(checkIsOpen());
  record::StoredManifest manifest;
  if (Status status = parseManifest(json ? json : "", manifest); failed(status))
    return Error{"cannot read the manifest: " + status.getMessage()};
  record::Plan plan;
  for (const table::Probe &probe : manifest.probes)
    plan.probes.push_back(probe.info);
  SONDE_RETURN_IF_FAILED(addModule(std::move(plan), number));
  manifests[modules.size() - 1] = std::move(manifest);
  return Status::success();
}

Status SondeRun::addModule(record::Plan plan, size_t *number) {
  if (plan.probes.empty())
    return Error{"the plan has no probes"};
  if (number)
    *number = modules.size();
  runtime::Module &module = modules.emplace_back(std::move(plan));
  module.prepareForRun(settings);
  recorder->addModule(module.probes);
  return Status::success();
}

Status SondeRun::addHit(size_t plan, size_t position,
                        const SondeSeenValue *values, size_t numValues,
                        const char *header) {
  SONDE_RETURN_IF_FAILED(checkIsOpen());
  if (plan >= modules.size() || position >= modules[plan].probes.size())
    return Error{"there is no probe " + std::to_string(position) + " in plan " +
                 std::to_string(plan)};
  runtime::Probe &probe = modules[plan].probes[position];
  std::string name = "probe '" + probe.info.name + "'";
  if (!values)
    numValues = 0;
  if (numValues != probe.info.values.size())
    return Error{name + " has " + std::to_string(probe.info.values.size()) +
                 " values, but was given " + std::to_string(numValues)};
  if (!probe.isSelected && !probe.info.isExit())
    return Status::success();

  std::vector<record::Observation> seen(numValues);
  runtime::GivenHit::Elements elements(numValues);
  for (size_t value = 0; value < numValues; ++value) {
    seen[value].value = value;
    Status status =
        capi::readValue(values[value], seen[value], elements[value]);
    const std::string &type = probe.info.values[value].type;
    if (succeeded(status) && seen[value].type &&
        !capi::hasType(seen[value], type))
      status = Error{
          "it is " +
          record::describeShape(seen[value].type->name, seen[value].shape) +
          ", but the plan has " + type};
    if (failed(status))
      return Error{"cannot use value #" + std::to_string(value) + " of " +
                   name + ": " + status.getMessage()};
  }
  runtime::GivenHit hit(probe, ++probe.numHits, std::move(seen),
                        std::move(elements));
  hit.step = step;
  recorder->addHit(hit, header, /*timing=*/std::nullopt);
  return Status::success();
}

static Status readElements(const SondeSeenValue &value,
                           std::optional<record::ArrayView> &elements) {
  record::Observation seen;
  return capi::readValue(value, seen, elements);
}

Status SondeRun::addTable(size_t plan, const SondeSeenValue *table,
                          const SondeSeenValue *rows, const bool *chosen) {
  SONDE_RETURN_IF_FAILED(checkIsOpen());
  auto manifest = manifests.find(plan);
  if (manifest == manifests.end())
    return Error{"plan " + std::to_string(plan) + " is no manifest"};
  std::optional<record::ArrayView> cells;
  if (!table || failed(readElements(*table, cells)) || !cells)
    return Error{"the table has no elements"};
  record::TableReader reader(manifest->second);
  if (Status status = reader.open(record::Array::copy(*cells)); failed(status))
    return Error{"cannot use the table: " + status.getMessage()};

  runtime::GivenTable given{reader, {}, {}, step};
  given.rows.resize(manifest->second.numRows);
  for (size_t row = 0; rows && row < given.rows.size(); ++row)
    SONDE_RETURN_IF_FAILED(readElements(rows[row], given.rows[row]));
  for (const runtime::Probe &probe : modules[plan].probes)
    given.isChosen.push_back(probe.isSelected &&
                             (!chosen || chosen[probe.index]));
  given.addTo(*recorder, modules[plan]);
  return Status::success();
}

Status SondeRun::addResult(const char *name, const SondeSeenValue *value) {
  SONDE_RETURN_IF_FAILED(checkIsOpen());
  if (!name || !*name || !value)
    return Error{"a result needs a name and a value"};
  std::optional<record::ArrayView> elements;
  SONDE_RETURN_IF_FAILED(readElements(*value, elements));
  if (!elements)
    return Error{"the result '" + std::string(name) + "' has no elements"};
  return recorder->addResult(name, *elements);
}

Status SondeRun::addVanishedNan() {
  SONDE_RETURN_IF_FAILED(checkIsOpen());
  blame::TableFindings findings;
  findings.remarks.hasVanishedNan = true;
  recorder->addFindings(findings, /*firstId=*/0, step);
  return Status::success();
}

Status SondeRun::addGap(const char *what) {
  SONDE_RETURN_IF_FAILED(checkIsOpen());
  if (!what || !*what)
    return Error{"a gap needs a text"};
  recorder->writer.addGap(what);
  return Status::success();
}

Status SondeRun::addFile(const char *name, const char *text) {
  SONDE_RETURN_IF_FAILED(checkIsOpen());
  return recorder->writer.addFile(name ? name : "", text ? text : "");
}

/// Otherwise every NaN would pass for one that was discarded.
static Status checkHitsAnExit(const runtime::Module &module) {
  bool hasRun = false, hasLeft = false;
  for (const runtime::Probe &probe : module.probes) {
    hasRun |= probe.numHits > 0;
    hasLeft |= probe.numHits > 0 && probe.info.isExit();
  }
  if (hasRun && !hasLeft && module.probes.back().info.isExit())
    return Error{"a plan's probes were hit but none of its exits, so the run "
                 "stays incomplete"};
  return Status::success();
}

Status SondeRun::pause(bool goesOn) {
  SONDE_RETURN_IF_FAILED(checkIsOpen());
  for (const runtime::Module &module : modules)
    SONDE_RETURN_IF_FAILED(checkHitsAnExit(module));
  isPaused = true;
  if (numSteps)
    recorder->writer.setNumSteps(*numSteps);
  recorder->writer.setGoesOn(goesOn);
  return recorder->close();
}

Status SondeRun::resume() {
  if (!claim || !isPaused)
    return Error{"the run is not paused"};
  isPaused = false;
  return recorder->resume();
}

Status SondeRun::close() {
  Status status = claim && isPaused ? Status::success() : pause();
  claim.reset();
  return status;
}

SondeRun *sondeRunCreate() {
  auto *run = new SondeRun;
  run->settings.builtins = {"nan"};
  return run;
}

void sondeRunDestroy(SondeRun *run) { delete run; }

const char *sondeRunSetOption(SondeRun *run, const char *name,
                              const char *value) {
  return run->keep(run->setOption(name, value));
}

const char *sondeRunOpen(SondeRun *run, const char *folder) {
  return run->keep(run->open(folder));
}

const char *sondeRunAddPlan(SondeRun *run, const char *json, size_t *plan) {
  return run->keep(run->addPlan(json, plan));
}

const char *sondeRunAddHit(SondeRun *run, size_t plan, size_t probe,
                           const SondeSeenValue *values, size_t numValues,
                           const char *header) {
  return run->keep(run->addHit(plan, probe, values, numValues, header));
}

const char *sondeRunAddManifest(SondeRun *run, const char *json, size_t *plan) {
  return run->keep(run->addManifest(json, plan));
}

const char *sondeRunAddTable(SondeRun *run, size_t plan,
                             const SondeSeenValue *table,
                             const SondeSeenValue *rows, const bool *chosen) {
  return run->keep(run->addTable(plan, table, rows, chosen));
}

const char *sondeRunAddResult(SondeRun *run, const char *name,
                              const SondeSeenValue *value) {
  return run->keep(run->addResult(name, value));
}

const char *sondeRunAddVanishedNan(SondeRun *run) {
  return run->keep(run->addVanishedNan());
}

const char *sondeRunAddGap(SondeRun *run, const char *what) {
  return run->keep(run->addGap(what));
}

bool sondeRunHasNan(SondeRun *run) {
  return run->recorder && run->recorder->hasFinding();
}

const char *sondeRunClose(SondeRun *run) { return run->keep(run->close()); }

void sondeRunSetStep(SondeRun *run, uint64_t step) {
  run->step = step;
  run->numSteps = std::max(run->numSteps.value_or(0), step + 1);
}

void sondeRunSetNumSteps(SondeRun *run, uint64_t count) {
  run->numSteps = count;
}

bool sondeRunCanDump(SondeRun *run) {
  return run->recorder && run->recorder->canDump();
}

const char *sondeRunAddFile(SondeRun *run, const char *name, const char *text) {
  return run->keep(run->addFile(name, text));
}

const char *sondeRunGetFolder(SondeRun *run) {
  return run->recorder ? run->recorder->writer.getFolder().c_str() : "";
}

const char *sondeRunPause(SondeRun *run) { return run->keep(run->pause()); }

const char *sondeRunInterrupt(SondeRun *run) {
  return run->keep(run->pause(/*goesOn=*/true));
}

const char *sondeRunResume(SondeRun *run) { return run->keep(run->resume()); }

int sondeMatches(const char *patterns, const char *name) {
  runtime::Settings settings;
  if (failed(settings.set("select", patterns ? patterns : "")))
    return -1;
  return settings.selects(name ? name : "") ? 1 : 0;
}
