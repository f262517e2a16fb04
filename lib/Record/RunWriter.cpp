//===- RunWriter.cpp - Writes a run folder --------------------------------===//

#include "Record/RunWriter.h"
#include "Record/Npy.h"
#include "Record/RunJson.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace sonde::record;
namespace fs = std::filesystem;

static Error describeWriteError(const fs::path &folder) {
  return Error{"cannot write to the run folder " + quote(folder) + ": " +
               std::strerror(errno)};
}

/// Renaming makes sure that a reader never sees half a file.
static Status replaceFile(const fs::path &path, const Json &json) {
  std::string draft = path.string() + ".tmp";
  std::FILE *file = std::fopen(draft.c_str(), "we");
  bool isWritten = file && std::fputs(toLine(json).c_str(), file) >= 0;
  if (file && std::fclose(file) == 0 && isWritten &&
      std::rename(draft.c_str(), path.c_str()) == 0)
    return std::nullopt;
  return describeWriteError(path.parent_path());
}

static Json describeRun(const std::vector<std::string> &builtins,
                        const Rank &rank, bool isComplete) {
  Json manifest = {{"format", kFormatName},
                   {"format_version", kFormatVersion},
                   {"complete", isComplete},
                   {"probes", builtins}};
  if (rank.count > 1)
    manifest.update(
        {{"rank", rank.index}, {"ranks", rank.count}, {"job", rank.job}});
  return manifest;
}

Status RunWriter::check(bool succeeded) {
  if (!succeeded && !status)
    status = describeWriteError(folder);
  return status;
}

Status RunWriter::mapLastHit() {
  Array zeros{ElementType::find(&ElementType::name, "ui64"),
              {2},
              std::vector<char>(2 * sizeof(uint64_t))};
  fs::path path = folder / kLastHitFile;
  if ((status = writeNpy(path, zeros.getView())))
    return status;
  int file = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  off_t size = lseek(file, 0, SEEK_END);
  // It is never unmapped, as other threads may hit probes while the process
  // ends.
  void *mapped =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  ::close(file);
  // Where files cannot be mapped, the last line of the hits has to do.
  static std::atomic<uint64_t> unmapped[2];
  lastHit = mapped == MAP_FAILED
                ? unmapped
                : reinterpret_cast<std::atomic<uint64_t> *>(
                      static_cast<char *>(mapped) + size - zeros.data.size());
  return std::nullopt;
}

Status RunWriter::open(const fs::path &path, std::vector<std::string> names) {
  builtins = std::move(names);
  rank = Rank::get();
  if ((status = checkIsWritable(path)) ||
      (status = checkIsWritable(rank.getPart(path))))
    return status;
  // The program may change its directory before the run is closed.
  std::error_code code;
  folder = fs::absolute(rank.getPart(path), code);
  if (!code)
    fs::create_directories(folder, code);
  if (code)
    return status = Error{"cannot create the run folder " + quote(path) + ": " +
                          code.message()};
  removeRun(folder);
  if ((status = replaceFile(folder / kManifestFile,
                            describeRun(builtins, rank, false))))
    return status;
  // The run of a single process would hide the parts.
  if (Json manifest; rank.count > 1 && !readManifest(path, manifest)) {
    removeRun(path);
    for (const char *name : {kProbesFile, kHitsFile, kManifestFile})
      fs::remove(path / name, code);
  }
  for (auto [lines, name] : {std::pair(&probes, kProbesFile),
                             {&hits, kHitsFile},
                             {&totals, kTotalsFile}}) {
    lines->file.reset(std::fopen((folder / name).c_str(), "we"));
    if (check(lines->file != nullptr))
      return status;
  }
  return mapLastHit();
}

void RunWriter::addLine(Lines &lines, std::string_view line) {
  ++lines.count;
  if (!status)
    check(std::fwrite(line.data(), 1, line.size(), lines.file.get()) ==
          line.size());
}

size_t RunWriter::addProbes(size_t module,
                            const std::vector<const ProbeInfo *> &infos) {
  size_t first = probes.count;
  for (const ProbeInfo *info : infos) {
    ProbeInfo probe = *info;
    for (ValueInfo &value : probe.values) {
      for (size_t &source : value.sources)
        source += first;
      for (auto &[maker, position] : value.makers)
        maker += first;
    }
    Json line = {{"id", probes.count}, {"module", module}};
    line.update(toJson(probe));
    addLine(probes, toLine(line));
  }
  if (!status)
    check(std::fflush(probes.file.get()) == 0);
  return first;
}

void RunWriter::addHit(const Hit &hit) {
  if (!hit.header && hit.observations.empty() && !hit.timing)
    return addLine(hits, "{\"probe\":" + std::to_string(hit.probe) +
                             ",\"hit\":" + std::to_string(hit.number) + "}\n");
  addLine(hits, toLine(toJson(hit)));
  if (!status)
    check(std::fflush(hits.file.get()) == 0);
}

void RunWriter::addTotals(size_t probe, const Totals &sums) {
  Json line = {{"probe", probe}};
  line.update(toJson(sums));
  addLine(totals, toLine(line));
}

void RunWriter::addFirstNan(const FirstNan &nan) {
  hasNan = true;
  if (Status failure = replaceFile(folder / kNanFile, toJson(nan)))
    addError(*failure);
}

void RunWriter::addError(const Error &error) {
  if (!status)
    status = error;
}

Status RunWriter::close(const std::optional<DumpCounts> &dumps) {
  for (Lines *lines : {&probes, &hits, &totals})
    check(std::fclose(lines->file.release()) == 0);
  if (status)
    return status;
  Json manifest = describeRun(builtins, rank, /*isComplete=*/true);
  manifest["lines"] = {{kProbesFile, probes.count},
                       {kHitsFile, hits.count},
                       {kTotalsFile, totals.count}};
  if (hasNan)
    manifest["nan"] = true;
  if (dumps)
    manifest["dumps"] = toJson(*dumps);
  return replaceFile(folder / kManifestFile, manifest);
}

Status sonde::record::addResults(const fs::path &part, const Results &results) {
  Json manifest;
  if (Status status = readManifest(part, manifest))
    return status;
  manifest["seconds"] = {{"compile", results.compileSeconds},
                         {"run", results.runSeconds}};
  manifest["peak_bytes"] = results.peakBytes;
  if (const std::optional<DeviceTraffic> &traffic = results.traffic)
    manifest["device"] = {
        {"repeats", traffic->repeats}, {"launches", traffic->launches},
        {"uploads", traffic->uploads}, {"downloads", traffic->downloads},
        {"syncs", traffic->syncs},     {"peak_bytes", traffic->peakBytes}};
  Json &arrays = manifest["arrays"] = Json::array();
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

  // The files are listed first, so that the next run finds any that are left.
  Json pending = manifest;
  pending["complete"] = false;
  Status status = replaceFile(part / kManifestFile, pending);
  for (size_t index = 0; !status && index < arrays.size(); ++index)
    status = writeNpy(part / arrays[index]["file"].get<std::string>(),
                      results.arrays[index].second.getView());
  return status ? status : replaceFile(part / kManifestFile, manifest);
}
