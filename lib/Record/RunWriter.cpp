//===- RunWriter.cpp - Writes a run folder --------------------------------===//

#include "Record/RunWriter.h"
#include "Record/Npy.h"
#include "Record/RunJson.h"
#include "Support/ReplaceFile.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace sonde;
using namespace sonde::record;
namespace fs = std::filesystem;

static Error describeWriteError(const fs::path &folder, std::error_code code) {
  return Error{"cannot write to the run folder " + quote(folder) + ": " +
               code.message()};
}

static Status writeJson(const fs::path &path, const Json &json) {
  if (std::error_code code = sonde::replaceFile(
          path, [&](std::ostream &file) { file << toLine(json); }))
    return describeWriteError(path.parent_path(), code);
  return Status::success();
}

Status RunWriter::writeManifest(bool isComplete,
                                const std::optional<DumpCounts> &dumps) {
  Json manifest = {{"format", run_format::kName},
                   {"format_version", run_format::kVersion},
                   {"complete", isComplete},
                   {"probes", builtins}};
  if (rank.count > 1)
    manifest.update({{"rank", rank.index},
                     {"ranks", rank.count},
                     {"job", rank.job},
                     {"launch", launch}});
  if (rank.count > 1 && !rank.node.empty())
    manifest.update({{"node", rank.node}, {"attempt", rank.attempt}});
  if (isComplete)
    manifest["lines"] = {{kProbesFile, probes.count},
                         {kHitsFile, hits.count},
                         {kTotalsFile, totals.count}};
  if (isComplete && steps.file)
    manifest["lines"][kStepsFile] = steps.count;
  if (numSteps)
    manifest["steps"] = *numSteps;
  if (!gaps.empty())
    manifest["not_judged"] = gaps;
  if (!files.empty())
    manifest["files"] = files;
  for (const auto &[name, stored] : results)
    manifest["arrays"].push_back({{"name", name},
                                  {"file", stored.file},
                                  {"dtype", stored.type->name},
                                  {"shape", stored.shape}});
  if (hasNan)
    manifest["nan"] = true;
  manifest.update(toJson(remarks));
  if (dumps)
    manifest["dumps"] = toJson(*dumps);
  return writeJson(folder / kManifestFile, manifest);
}

void RunWriter::check(bool isDone) {
  if (!isDone)
    addError(describeWriteError(folder, {errno, std::generic_category()}));
}

void RunWriter::Unmapper::operator()(void *start) const { munmap(start, size); }

Status RunWriter::mapLastHit() {
  Array zeros{
      &ElementType::get("ui64"), {2}, std::vector<char>(2 * sizeof(uint64_t))};
  fs::path path = folder / kLastHitFile;
  SONDE_RETURN_IF_FAILED(writeNpy(path, zeros.getView()));
  int file = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  off_t size = lseek(file, 0, SEEK_END);
  void *mapped =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  ::close(file);
  // Where files cannot be mapped, the last line of the hits has to do.
  static std::atomic<uint64_t> unmapped[2];
  lastHit = unmapped;
  if (mapped == MAP_FAILED)
    return Status::success();
  mapping = {mapped, Unmapper{static_cast<size_t>(size)}};
  lastHit = reinterpret_cast<std::atomic<uint64_t> *>(
      static_cast<char *>(mapped) + size - zeros.data.size());
  return Status::success();
}

Status RunWriter::open(const fs::path &path, unsigned launchNumber,
                       std::vector<std::string> names) {
  builtins = std::move(names);
  rank = Rank::get();
  launch = launchNumber;
  // The program may change its directory before the run is closed.
  std::error_code code;
  folder = fs::absolute(rank.getPart(path), code);
  removeRun(folder);
  SONDE_RETURN_IF_FAILED(writeManifest(/*isComplete=*/false, std::nullopt));
  // The run of a single process would hide the parts.
  if (Json manifest;
      rank.count > 1 && succeeded(readManifest(path, manifest))) {
    removeRun(path);
    fs::remove(path / kManifestFile, code);
  }
  openLines(probes, kProbesFile);
  openLines(hits, kHitsFile);
  openLines(totals, kTotalsFile);
  SONDE_RETURN_IF_FAILED(status);
  return mapLastHit();
}

void RunWriter::openLines(Lines &lines, const char *name) {
  lines = {};
  lines.file.reset(std::fopen((folder / name).c_str(), "we"));
  check(lines.file != nullptr);
}

void RunWriter::addLine(Lines &lines, std::string_view line) {
  ++lines.count;
  if (succeeded(status))
    check(std::fwrite(line.data(), 1, line.size(), lines.file.get()) ==
          line.size());
}

size_t RunWriter::addProbes(size_t module,
                            const std::vector<const plan::ProbeInfo *> &infos) {
  size_t first = probes.count;
  for (const plan::ProbeInfo *info : infos) {
    plan::ProbeInfo probe = *info;
    for (plan::ValueInfo &value : probe.values) {
      for (size_t &source : value.sources)
        source += first;
      for (auto &[maker, position] : value.makers)
        maker += first;
    }
    Json line = {{"id", probes.count}, {"module", module}};
    line.update(toJson(probe));
    addLine(probes, toLine(line));
  }
  if (succeeded(status))
    check(std::fflush(probes.file.get()) == 0);
  return first;
}

void RunWriter::addHit(const Hit &hit) {
  if (!hit.header && hit.observations.empty() && !hit.timing && !hit.step)
    return addLine(hits, "{\"probe\":" + std::to_string(hit.probe) +
                             ",\"hit\":" + std::to_string(hit.number) + "}\n");
  addLine(hits, toLine(toJson(hit)));
  if (succeeded(status))
    check(std::fflush(hits.file.get()) == 0);
}

Status RunWriter::addFile(const std::string &name, std::string_view text) {
  fs::path path = folder / name;
  if (!isNameOfAddedFile(name))
    return Error{"a run cannot hold a file called " + quote(name)};
  if (!files.count(name)) {
    SONDE_RETURN_IF_FAILED(checkIsNew(path));
    // It is listed first, so that the next run finds it whatever happens.
    files.insert(name);
    SONDE_RETURN_IF_FAILED(resume());
  }
  std::error_code code;
  fs::create_directory(path.parent_path(), code);
  code = replaceFile(path, [&](std::ostream &file) { file << text; });
  return code ? describeWriteError(folder, code) : Status::success();
}

void RunWriter::addStepRanges(const StepRanges &ranges) {
  if (!steps.file) {
    if (Status created = addFile(kStepsFile, ""); failed(created))
      return addError(created.getError());
    openLines(steps, kStepsFile);
  }
  addLine(steps, toLine(toJson(ranges)));
  if (succeeded(status))
    check(std::fflush(steps.file.get()) == 0);
}

void RunWriter::clearTotals() {
  if (totals.count > 0)
    openLines(totals, kTotalsFile);
}

void RunWriter::addTotals(size_t probe, const Totals &sums) {
  Json line = {{"probe", probe}};
  line.update(toJson(sums));
  addLine(totals, toLine(line));
}

void RunWriter::setFirstNan(const std::optional<FirstNan> &nan) {
  hasNan = nan.has_value();
  if (!nan)
    check(unlink((folder / kNanFile).c_str()) == 0);
  else if (Status failure = writeJson(folder / kNanFile, toJson(*nan));
           failed(failure))
    addError(failure.getError());
}

void RunWriter::addError(const Error &error) {
  if (succeeded(status))
    status = error;
}

Status RunWriter::resume() {
  SONDE_RETURN_IF_FAILED(status);
  return writeManifest(/*isComplete=*/false, std::nullopt);
}

Status RunWriter::complete(const std::optional<DumpCounts> &dumps) {
  for (Lines *lines : {&probes, &hits, &totals})
    if (lines->file)
      check(std::fflush(lines->file.get()) == 0);
  SONDE_RETURN_IF_FAILED(status);
  return writeManifest(/*isComplete=*/!goesOn, dumps);
}

Status sonde::record::addResults(const fs::path &part, const Results &results) {
  Json manifest;
  SONDE_RETURN_IF_FAILED(readManifest(part, manifest));
  manifest["seconds"] = {{"compile", results.compileSeconds},
                         {"run", results.runSeconds}};
  manifest["peak_bytes"] = results.peakBytes;
  if (const std::optional<DeviceTraffic> &traffic = results.traffic)
    manifest["device"] = {
        {"repeats", traffic->repeats}, {"launches", traffic->launches},
        {"uploads", traffic->uploads}, {"downloads", traffic->downloads},
        {"syncs", traffic->syncs},     {"peak_bytes", traffic->peakBytes}};
  Json arrays = Json::array();
  std::set<std::string> taken;
  for (const auto &[name, array] : results.arrays) {
    std::string stem = toFileName(name);
    while (!taken.insert(stem).second)
      stem += '_';
    arrays.push_back({{"name", name},
                      {"file", stem + ".npy"},
                      {"dtype", array.type->name},
                      {"shape", array.shape}});
    if (results.table == arrays.size() - 1)
      arrays.back()["table"] = true;
    else if (results.withNan.count(name))
      arrays.back()["nan"] = true;
  }

  // The run is incomplete until its arrays are there.
  manifest["complete"] = false;
  auto getPath = [&](const Json &array) {
    return part / array["file"].get<std::string>();
  };
  for (const Json &array : arrays) {
    if (Status status = checkIsNew(getPath(array)); failed(status)) {
      (void)writeJson(part / kManifestFile, manifest);
      return status;
    }
  }
  // The files are listed first, so that the next run finds any that are left.
  manifest["arrays"] = arrays;
  SONDE_RETURN_IF_FAILED(writeJson(part / kManifestFile, manifest));
  for (size_t index = 0; index < arrays.size(); ++index)
    SONDE_RETURN_IF_FAILED(writeNpy(getPath(arrays[index]),
                                    results.arrays[index].second.getView()));
  manifest["complete"] = true;
  return writeJson(part / kManifestFile, manifest);
}
