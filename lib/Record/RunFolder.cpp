//===- RunFolder.cpp - Where a run leaves its files -----------------------===//

#include "Record/RunFolder.h"
#include "Record/RunJson.h"

#include <charconv>

using namespace sonde::record;
namespace fs = std::filesystem;

static constexpr std::string_view kPartPrefix = "rank";

static std::optional<unsigned> parseNumber(std::string_view text) {
  unsigned number = 0;
  auto [end, code] =
      std::from_chars(text.data(), text.data() + text.size(), number);
  if (code != std::errc() || end != text.data() + text.size())
    return std::nullopt;
  return number;
}

static std::string describeJob() {
  std::string job;
  for (const char *variable : {"SLURM_JOB_ID", "SLURM_STEP_ID",
                               "PMIX_NAMESPACE", "TORCHELASTIC_RUN_ID"})
    if (const char *text = std::getenv(variable))
      job.append(job.empty() ? "" : "/").append(text);
  return job;
}

Rank Rank::get() {
  auto read = [](const char *variable) {
    const char *text = std::getenv(variable);
    return parseNumber(text ? text : "");
  };
  // torchrun comes first, as the others may have started it.
  for (auto [indexVariable, countVariable] :
       {std::pair("RANK", "WORLD_SIZE"),
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    std::optional<unsigned> index = read(indexVariable),
                            count = read(countVariable);
    if (index && count && *index < *count)
      return {*index, *count, describeJob()};
  }
  return {};
}

fs::path Rank::getPart(const fs::path &folder) const {
  return count == 1
             ? folder
             : folder / (std::string(kPartPrefix) + std::to_string(index));
}

std::vector<std::pair<unsigned, fs::path>>
sonde::record::listParts(const fs::path &folder) {
  std::vector<std::pair<unsigned, fs::path>> parts;
  std::error_code code;
  for (const fs::directory_entry &entry :
       fs::directory_iterator(folder, code)) {
    std::string name = entry.path().filename();
    if (name.rfind(kPartPrefix, 0) == 0 && entry.is_directory(code))
      if (std::optional<unsigned> rank =
              parseNumber(name.substr(kPartPrefix.size())))
        parts.emplace_back(*rank, entry.path());
  }
  std::sort(parts.begin(), parts.end());
  return parts;
}

Status sonde::record::checkIsWritable(const fs::path &folder) {
  std::error_code code;
  if (!fs::exists(folder, code))
    return std::nullopt;
  if (!fs::is_directory(folder, code))
    return Error{"cannot create the run folder " + quote(folder) +
                 ": a file has that name"};
  // In this order, a rank that is starting cannot slip between the tests.
  Json manifest;
  if (fs::is_empty(folder, code) || !readManifest(folder, manifest))
    return std::nullopt;
  // Parts that are only starting count if there is nothing else.
  std::ptrdiff_t numEntries =
      std::distance(fs::directory_iterator(folder, code), {});
  for (const auto &[rank, part] : listParts(folder)) {
    numEntries -=
        fs::is_empty(part, code) || fs::exists(part / "run.json.tmp", code);
    if (numEntries <= 0 || !readManifest(part, manifest))
      return std::nullopt;
  }
  return Error{"will not write to " + quote(folder) +
               ": it is not empty, and holds no run of this Sonde"};
}

void sonde::record::removeRun(const fs::path &folder) {
  Json manifest;
  if (readManifest(folder, manifest))
    return;
  std::error_code ignored;
  for (Json &array : manifest["arrays"])
    if (array.is_object() && array["file"].is_string())
      fs::remove(folder / fs::path(array["file"].get<std::string>()).filename(),
                 ignored);
  for (const char *name :
       {kDumpFolder, kNanFolder, kNanFile, kLastHitFile, kTotalsFile})
    fs::remove_all(folder / name, ignored);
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
