//===- RunReader.cpp - Reads a run folder ---------------------------------===//

#include "Record/RunReader.h"
#include "Record/Npy.h"
#include "Record/RunJson.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

using namespace sonde::record;
namespace fs = std::filesystem;

/// Returns what is wrong with an object, or null.
using Reader = std::function<const char *(const Json &)>;

static Status readObject(const Json &json, const Reader &read,
                         const fs::path &path, unsigned line) {
  try {
    if (const char *fault =
            json.is_object() ? read(json) : "expected a JSON object")
      return Error{fault, path.string(), line};
  } catch (const Json::exception &error) {
    // The library's own number for the error comes first.
    return Error{std::strchr(error.what(), ']') + 2, path.string(), line};
  }
  return std::nullopt;
}

static Status readLines(const fs::path &path, const Json &manifest,
                        const Reader &read) {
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
    if (Status status = readObject(json, read, path, line))
      return status;
    ++count;
  }
  Json::json_pointer expected("/lines/" + path.filename().string());
  if (isComplete &&
      (!manifest.contains(expected) || manifest[expected] != count))
    return Error{
        "the file has " + std::to_string(count) +
            " lines, which is not what run.json says; is it cut short?",
        path.string(), 1};
  return std::nullopt;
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
  if (parseNpy(bytes.str(), array) || array.data.size() != sizeof numbers)
    return;
  std::memcpy(numbers, array.data.data(), sizeof numbers);
  if (numbers[0] < run.probes.size() && numbers[1] > 0)
    run.lastHit = Hit{numbers[0], numbers[1], {}, {}, {}};
}

static Status readFirstNan(Run &run) {
  fs::path path = run.folder / kNanFile;
  if (std::error_code code; !fs::exists(path, code))
    return std::nullopt;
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

Status sonde::record::readRun(const fs::path &folder, Run &run,
                              const std::function<void(const Hit &)> &visit) {
  Json manifest;
  if (Status status = readManifest(folder, manifest))
    return status;
  run = {};
  run.folder = folder;
  run.isComplete = manifest["complete"] == true;

  auto readSettings = [&](const Json &json) -> const char * {
    run.builtins = json.value("probes", run.builtins);
    run.rank = {json.value("rank", 0U), json.value("ranks", 1U)};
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

  Status status = readObject(manifest, readSettings, folder / kManifestFile, 1);
  for (const auto &[name, read] :
       {std::pair<const char *, Reader>(kProbesFile, readProbe),
        {kHitsFile, readHit},
        {kTotalsFile, readTotals}})
    if (!status)
      status = readLines(folder / name, manifest, read);
  if (status)
    return status;
  readLastHit(run);
  return readFirstNan(run);
}

std::vector<fs::path> sonde::record::findRuns(const fs::path &folder) {
  std::error_code code;
  std::vector<std::pair<unsigned, fs::path>> parts = listParts(folder);
  if (parts.empty() || fs::exists(folder / kManifestFile, code))
    return {folder};
  Json manifest;
  if (readManifest(parts[0].second, manifest))
    return {parts[0].second};
  // Higher ranks are left from an earlier run with more of them.
  std::vector<fs::path> runs;
  for (const auto &[rank, part] : parts)
    if (runs.empty() || manifest["ranks"] > rank)
      runs.push_back(part);
  return runs;
}
