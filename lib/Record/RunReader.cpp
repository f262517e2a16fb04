//===- RunReader.cpp - Reads a run folder ---------------------------------===//

#include "Record/RunReader.h"
#include "Record/Npy.h"
#include "Record/RunJson.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>

using namespace sonde;
using namespace sonde::record;
namespace fs = std::filesystem;

/// Returns what is wrong with an object, or null.
using ObjectReader = std::function<const char *(const Json &)>;

static Status readObject(const Json &json, const ObjectReader &read,
                         const fs::path &path, unsigned line) {
  try {
    if (const char *fault =
            json.is_object() ? read(json) : "expected a JSON object")
      return Error{fault, path.string(), line};
  } catch (const Json::exception &error) {
    return Error{describe(error), path.string(), line};
  }
  return Status::success();
}

static Status readLines(const fs::path &path, const Json &manifest,
                        const ObjectReader &read) {
  bool isComplete = manifest["complete"] == true;
  std::ifstream file(path);
  if (!file && (isComplete || errno != ENOENT))
    return Error{"cannot read " + quote(path) + ": " + std::strerror(errno)};
  size_t count = 0;
  std::string text;
  std::error_code code;
  bool isRegular = fs::is_regular_file(path, code);
  for (unsigned line = 1; isRegular && std::getline(file, text); ++line) {
    if (text.find_first_not_of(" \t\r") == std::string::npos)
      continue;
    Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    // A program that dies may leave half a line.
    if (json.is_discarded() && file.eof() && !isComplete)
      break;
    SONDE_RETURN_IF_FAILED(readObject(json, read, path, line));
    ++count;
  }
  if (isComplete &&
      manifest.value("lines", Json::object())[path.filename().string()] !=
          count)
    return Error{
        "the file has " + std::to_string(count) +
            " lines, which is not what run.json says; is it cut short?",
        path.string(), 1};
  return Status::success();
}

static const char *checkValue(const Run &run, size_t probe,
                              std::optional<size_t> value = {}) {
  if (probe >= run.probes.size())
    return "expected 'probe' to be the id of a probe";
  if (value && *value >= run.probes[probe].values.size())
    return "expected 'value' to be one of the probe's values";
  return nullptr;
}

static const char *addHit(Run &run, const Hit &hit) {
  const char *fault = checkValue(run, hit.probe);
  for (const Observation &seen : hit.observations)
    fault = fault ? fault : checkValue(run, hit.probe, seen.value);
  if (fault)
    return fault;
  // Threads can record their hits out of order.
  RecordedProbe &probe = run.probes[hit.probe];
  if (hit.header && hit.number >= probe.headerHit) {
    probe.headerHit = hit.number;
    probe.header = hit.header;
  }
  probe.totals.hits = std::max(probe.totals.hits, hit.number);
  for (const Observation &seen : hit.observations)
    if (seen.summary)
      probe.totals.extent.add(*seen.summary);
  if (hit.timing)
    probe.totals.ownNanoseconds = probe.totals.nanoseconds +=
        hit.timing->duration;
  run.lastHit = Hit{hit.probe, hit.number, {}, {}, {}};
  return nullptr;
}

static void readLastHit(Run &run) {
  std::stringstream bytes;
  bytes << std::ifstream(run.folder / kLastHitFile, std::ios::binary).rdbuf();
  Array array;
  uint64_t numbers[2];
  if (failed(parseNpy(bytes.str(), array)) ||
      array.data.size() != sizeof numbers)
    return;
  std::memcpy(numbers, array.data.data(), sizeof numbers);
  if (numbers[0] < run.probes.size() && numbers[1] > 0)
    run.lastHit = Hit{numbers[0], numbers[1], {}, {}, {}};
}

static Status readFirstNan(Run &run, const Json &manifest) {
  if (!mayHaveNanFile(manifest))
    return Status::success();
  fs::path path = run.folder / kNanFile;
  if (std::error_code code; !fs::is_regular_file(path, code)) {
    if (manifest.contains("nan"))
      return Error{"the run found a NaN, but " + quote(path) + " is missing"};
    return Status::success();
  }
  return readObject(
      Json::parse(std::ifstream(path), nullptr, /*allow_exceptions=*/false),
      [&](const Json &json) {
        FirstNan &nan = run.firstNan.emplace();
        fromJson(json, nan);
        const char *fault = checkValue(run, nan.site.probe, nan.site.value);
        return fault || !nan.cause
                   ? fault
                   : checkValue(run, nan.cause->probe, nan.cause->value);
      },
      path, 1);
}

static Status readRemarks(Run &run, const Json &manifest) {
  auto read = [&](const Json &json) -> const char * {
    fromJson(json, run.remarks);
    std::vector<Site> sites = run.remarks.discarded;
    sites.insert(sites.end(), run.remarks.undecided.begin(),
                 run.remarks.undecided.end());
    if (run.remarks.infinity)
      sites.push_back(*run.remarks.infinity);
    for (const Site &site : sites)
      if (const char *fault = checkValue(run, site.probe, site.value))
        return fault;
    return nullptr;
  };
  return readObject(manifest, read, run.folder / kManifestFile, 1);
}

const RecordedResult *Run::findResultWithNan() const {
  for (const RecordedResult &result : results)
    if (result.hasNan)
      return &result;
  return nullptr;
}

bool Run::hasNan() const {
  return std::count(builtins.begin(), builtins.end(), "nan") > 0 &&
         (firstNan || remarks.hasUntracedNan || remarks.hasVanishedNan ||
          findResultWithNan());
}

Status sonde::record::readRun(const fs::path &folder, Run &run,
                              const std::function<void(const Hit &)> &visit) {
  Json manifest;
  SONDE_RETURN_IF_FAILED(readManifest(folder, manifest));
  run = {};
  run.folder = folder;
  run.isComplete = manifest["complete"] == true;

  auto readSettings = [&](const Json &json) -> const char * {
    if (json.contains("lines") && !json["lines"].is_object())
      return "expected 'lines' to be an object";
    run.builtins = json.value("probes", run.builtins);
    run.gaps = json.value("not_judged", run.gaps);
    if (json.contains("steps"))
      run.numSteps = json["steps"].get<uint64_t>();
    run.rank = {json.value("rank", 0U), json.value("ranks", 1U),
                json.value("job", "")};
    run.keepsResults = json.contains("arrays");
    for (const Json &array : json.value("arrays", Json::array())) {
      if (array.value("table", false))
        continue;
      RecordedResult &result = run.results.emplace_back();
      array.at("name").get_to(result.name);
      result.stored.type =
          &ElementType::get(array.at("dtype").get<std::string>());
      array.at("shape").get_to(result.stored.shape);
      array.at("file").get_to(result.stored.file);
      result.hasNan = array.value("nan", false);
    }
    if (json.contains("dumps"))
      fromJson(json["dumps"], run.dumps.emplace());
    return nullptr;
  };
  auto readProbe = [&](const Json &json) -> const char * {
    if (json.at("id") != run.probes.size())
      return "expected the probes' ids to count up from 0";
    RecordedProbe &probe = run.probes.emplace_back();
    json.at("module").get_to(probe.module);
    fromJson(json, probe);
    return nullptr;
  };
  auto readHit = [&](const Json &json) {
    Hit hit;
    fromJson(json, hit);
    const char *fault = addHit(run, hit);
    if (!fault && visit)
      visit(hit);
    return fault;
  };
  auto readTotals = [&](const Json &json) {
    size_t probe = json.at("probe");
    const char *fault = checkValue(run, probe);
    if (!fault)
      fromJson(json, run.probes[probe].totals);
    return fault;
  };

  SONDE_RETURN_IF_FAILED(
      readObject(manifest, readSettings, folder / kManifestFile, 1));
  SONDE_RETURN_IF_FAILED(readLines(folder / kProbesFile, manifest, readProbe));
  SONDE_RETURN_IF_FAILED(readLines(folder / kHitsFile, manifest, readHit));
  SONDE_RETURN_IF_FAILED(readLines(folder / kTotalsFile, manifest, readTotals));
  readLastHit(run);
  SONDE_RETURN_IF_FAILED(readRemarks(run, manifest));
  return readFirstNan(run, manifest);
}

Status sonde::record::readStepRanges(
    const fs::path &folder,
    const std::function<void(const StepRanges &)> &visit) {
  Json manifest;
  SONDE_RETURN_IF_FAILED(readManifest(folder, manifest));
  const Json &files = manifest["files"];
  if (std::find(files.begin(), files.end(), kStepsFile) == files.end())
    return Status::success();
  return readLines(folder / kStepsFile, manifest, [&](const Json &json) {
    StepRanges ranges;
    fromJson(json, ranges);
    visit(ranges);
    return nullptr;
  });
}

std::vector<fs::path> sonde::record::findRuns(const fs::path &folder) {
  std::error_code code;
  std::vector<std::pair<unsigned, fs::path>> parts = listParts(folder);
  if (parts.empty() || fs::exists(folder / kManifestFile, code))
    return {folder};
  // A rank that died early has left no manifest, or one of an earlier launch.
  std::vector<std::pair<fs::path, Json>> started;
  Json newest;
  std::pair newestAge(0U, fs::file_time_type::min());
  for (const auto &[rank, part] : parts) {
    fs::file_time_type time = fs::last_write_time(part / kManifestFile, code);
    if (code)
      continue;
    Json manifest;
    if (failed(readManifest(part, manifest)))
      return {part};
    unsigned number = getLaunchNumber(manifest);
    Json launch = {number, manifest["job"], manifest["ranks"]};
    if (std::pair(number, time) > newestAge) {
      newestAge = {number, time};
      newest = launch;
    }
    started.emplace_back(part, std::move(launch));
  }
  std::vector<fs::path> runs;
  for (const auto &[part, launch] : started)
    if (launch == newest)
      runs.push_back(part);
  return runs.empty() ? std::vector{folder} : runs;
}
