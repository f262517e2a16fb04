//===- Run.cpp - C API that stores and judges runs ------------------------===//

#include "sonde-c/Run.h"
#include "Record/FolderClaim.h"
#include "Record/Scans/Summarize.h"
#include "Runtime/GivenHit.h"
#include "Runtime/Module.h"
#include "Runtime/Recorder.h"

#include <cmath>

using namespace sonde;
using record::Error;
using record::Status;

struct SondeRun {
  Status setOption(const char *name, const char *value);
  Status open(const char *folder);
  Status addPlan(const char *json, size_t &number);
  Status addHit(size_t plan, size_t position, const SondeSeenValue *values,
                size_t numValues, const char *header);
  Status close();
  Status checkIsOpen() const;
  const char *keep(const Status &status);

  runtime::Settings settings;
  std::optional<record::FolderClaim> claim;
  std::deque<runtime::Module> modules;
  std::optional<runtime::Recorder> recorder;
  std::string message;
};

const char *SondeRun::keep(const Status &status) {
  if (succeeded(status))
    return nullptr;
  message = status.getMessage();
  return message.c_str();
}

Status SondeRun::checkIsOpen() const {
  return claim ? Status::success() : Error{"the run is not open"};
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

Status SondeRun::addPlan(const char *json, size_t &number) {
  SONDE_RETURN_IF_FAILED(checkIsOpen());
  record::Plan plan;
  if (Status status = parsePlan(json ? json : "", plan); failed(status))
    return Error{"cannot read the plan: " + status.getMessage()};
  if (plan.probes.empty())
    return Error{"the plan has no probes"};
  number = modules.size();
  runtime::Module &module = modules.emplace_back(std::move(plan));
  module.prepareForRun(settings);
  recorder->addModule(module.probes);
  return Status::success();
}

static Status readSummary(const SondeSummary &given, record::Summary &summary) {
  summary.nans = given.nans;
  summary.infinities = given.infinities;
  summary.isRough = given.isRough;
  if (given.isRough)
    return Status::success();

  auto isCount = [&](int64_t count) {
    return count >= 0 && count <= summary.elements;
  };
  if (!isCount(given.nans) || !isCount(given.infinities) ||
      !isCount(given.zeros) || given.zeros > summary.countFinite() ||
      (given.nans > 0 && given.firstNan >= summary.elements) ||
      (given.infinities > 0 && given.firstInfinity >= summary.elements))
    return Error{"its counts do not fit its shape"};
  if (summary.countFinite() > 0 &&
      !(std::isfinite(given.min) && std::isfinite(given.max) &&
        std::isfinite(given.mean) && std::isfinite(given.deviation)))
    return Error{"its range and moments have to be of its finite elements"};
  summary.zeros = given.zeros;
  summary.min = given.min;
  summary.max = given.max;
  summary.mean = given.mean;
  summary.deviation = given.deviation;
  if (given.nans > 0 && given.firstNan >= 0)
    summary.nanOffset = given.firstNan;
  if (given.infinities > 0 && given.firstInfinity >= 0)
    summary.infinityOffset = given.firstInfinity;
  return Status::success();
}

static Status readValue(const SondeSeenValue &given, record::Observation &seen,
                        std::optional<record::ArrayView> &elements) {
  if (!given.elementType)
    return Status::success();
  seen.type = &record::ElementType::get(given.elementType);
  if (seen.type->kind == record::ElementType::Unknown)
    return Error{"'" + seen.type->name + "' is not the type of a number"};
  seen.shape.assign(given.sizes, given.sizes + given.rank);
  if (!record::countBytes(*seen.type, seen.shape))
    return Error{"its sizes are impossible"};
  int64_t numElements = record::countElements(seen.shape).value_or(0);

  if (given.elements || numElements == 0) {
    elements = record::ArrayView::getRowMajor(
        *seen.type, static_cast<const char *>(given.elements), seen.shape);
    if (given.strides)
      elements->strides.assign(given.strides, given.strides + given.rank);
  }
  if (given.summary) {
    seen.summary.emplace().elements = numElements;
    return readSummary(*given.summary, *seen.summary);
  }
  if (!elements)
    return Error{"it has neither a summary nor elements"};
  seen.summary = scans::summarize(*elements);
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
  if (numValues != probe.info.values.size())
    return Error{name + " has " + std::to_string(probe.info.values.size()) +
                 " values, but was given " + std::to_string(numValues)};
  if (!probe.isSelected && !probe.info.isExit())
    return Status::success();

  std::vector<record::Observation> seen(numValues);
  runtime::GivenHit::Elements elements(numValues);
  for (size_t value = 0; value < numValues; ++value) {
    seen[value].value = value;
    Status status = readValue(values[value], seen[value], elements[value]);
    if (failed(status))
      return Error{"cannot use value #" + std::to_string(value) + " of " +
                   name + ": " + status.getMessage()};
  }
  recorder->addHit(runtime::GivenHit(probe, ++probe.numHits, std::move(seen),
                                     std::move(elements)),
                   header, /*timing=*/std::nullopt);
  return Status::success();
}

Status SondeRun::close() {
  SONDE_RETURN_IF_FAILED(checkIsOpen());
  Status status = recorder->close();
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
  return run->keep(run->addPlan(json, *plan));
}

const char *sondeRunAddHit(SondeRun *run, size_t plan, size_t probe,
                           const SondeSeenValue *values, size_t numValues,
                           const char *header) {
  return run->keep(run->addHit(plan, probe, values, numValues, header));
}

bool sondeRunHasNan(SondeRun *run) {
  return run->recorder && run->recorder->hasFinding();
}

const char *sondeRunClose(SondeRun *run) { return run->keep(run->close()); }
