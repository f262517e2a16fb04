//===- RunFolder.cpp - Where a run leaves its files -----------------------===//

#include "Record/RunFolder.h"
#include "Record/RunJson.h"
#include "Record/RunReader.h"
#include "Support/ReplaceFile.h"

#include <set>
#include <sys/stat.h>
#include <unistd.h>

using namespace sonde;
using namespace sonde::record;
namespace fs = std::filesystem;

/// Returns true for an empty folder, and for one whose run is only starting.
static bool isBlank(const fs::path &folder) {
  std::error_code code;
  return std::all_of(fs::directory_iterator(folder, code), {},
                     [](const auto &entry) { return isDraft(entry.path()); });
}

Status record::checkIsWritable(const fs::path &folder) {
  std::error_code code;
  if (!fs::exists(folder, code))
    return Status::success();
  if (!fs::is_directory(folder, code))
    return Error{"cannot create the run folder " + quote(folder) +
                 ": a file has that name"};
  // In this order, a rank that is starting cannot slip between the tests.
  Json manifest;
  if (isBlank(folder) || succeeded(readManifest(folder, manifest)))
    return Status::success();
  // Parts that are only starting count if there is nothing else.
  std::ptrdiff_t numEntries =
      std::distance(fs::directory_iterator(folder, code), {});
  for (const auto &[rank, part] : listParts(folder)) {
    numEntries -= isBlank(part);
    if (numEntries <= 0 || succeeded(readManifest(part, manifest)))
      return Status::success();
  }
  return Error{"will not write to " + quote(folder) +
               ": it is not empty, and holds no run of this Sonde"};
}

std::vector<fs::path> record::listNanFiles(const fs::path &folder,
                                           size_t numOperands) {
  std::vector<fs::path> files = {folder / kNanFolder / kReproducerFile};
  for (size_t operand = 0; operand < numOperands; ++operand)
    files.push_back(folder / kNanFolder / getOperandFile(operand));
  return files;
}

/// A damaged run names fewer of these, and then the others stay.
static void addDumpsAndOperands(const fs::path &folder,
                                std::vector<fs::path> &files) {
  Run run;
  (void)readRun(folder, run, [&](const Hit &hit) {
    for (const Observation &seen : hit.observations)
      if (!seen.file.empty())
        files.push_back(folder / kDumpFolder / fs::path(seen.file).filename());
  });
  if (!run.firstNan || run.firstNan->site.probe >= run.probes.size())
    return;
  const plan::ProbeInfo &probe = run.probes[run.firstNan->site.probe];
  size_t numOperands =
      probe.values.size() - std::min(probe.numResults, probe.values.size());
  for (fs::path &file : listNanFiles(folder, numOperands))
    files.push_back(std::move(file));
}

bool record::isNameOfAddedFile(std::string_view name) {
  return name == kProgramFile || name == kScriptFile || name == kStepsFile;
}

std::vector<fs::path> record::listRunFiles(const fs::path &folder) {
  std::vector<fs::path> files;
  Json manifest;
  if (failed(readManifest(folder, manifest)))
    return files;
  for (Json &array : manifest["arrays"]) {
    if (!array.is_object() || !array["file"].is_string())
      continue;
    fs::path file = array["file"].get<std::string>();
    files.push_back(
        folder / (file.parent_path() == kDumpFolder ? file : file.filename()));
  }
  if (std::error_code code; fs::exists(folder / kDumpFolder, code) ||
                            fs::exists(folder / kNanFolder, code))
    addDumpsAndOperands(folder, files);
  for (Json &name : manifest["files"])
    if (name.is_string() && isNameOfAddedFile(name.get<std::string>()))
      files.push_back(folder / name.get<std::string>());
  if (mayHaveNanFile(manifest))
    files.push_back(folder / kNanFile);
  for (const char *name : {kLastHitFile, kTotalsFile, kHitsFile, kProbesFile})
    files.push_back(folder / name);
  return files;
}

void record::removeRun(const fs::path &folder) {
  for (const fs::path &file : listRunFiles(folder))
    unlink(file.c_str());
  // These go only if they are empty, and not if they are links.
  for (const char *name : {kDumpFolder, kNanFolder})
    rmdir((folder / name).c_str());
}

Status record::checkIsNew(const fs::path &file) {
  if (std::error_code code; !fs::exists(fs::symlink_status(file, code)))
    return Status::success();
  return Error{"will not overwrite " + quote(file) +
               ", which the earlier run did not write"};
}

Status record::checkKeepsInputs(const std::vector<fs::path> &replaced,
                                const std::vector<fs::path> &inputs) {
  std::set<std::pair<dev_t, ino_t>> identities;
  for (const fs::path &input : inputs)
    if (struct stat status; stat(input.c_str(), &status) == 0)
      identities.emplace(status.st_dev, status.st_ino);
  for (const fs::path &file : replaced)
    if (struct stat status; stat(file.c_str(), &status) == 0 &&
                            identities.count({status.st_dev, status.st_ino}))
      return Error{"-o would replace " + quote(file) +
                   ", which is an input; choose another place for the output"};
  return Status::success();
}

std::string sonde::record::toFileName(std::string name) {
  constexpr size_t kMaxLength = 160;
  std::replace_if(
      name.begin(), name.end(),
      [](char c) { return c == '/' || (c >= 0 && c < ' '); }, '_');
  if (name.size() > kMaxLength)
    name.erase(name.find_last_of("abcdefghijklmnopqrstuvwxyz_", kMaxLength) +
               1);
  return name;
}
