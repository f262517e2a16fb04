//===- Rank.cpp - A process among those of one launch ---------------------===//

#include "Record/Rank.h"

#include <algorithm>
#include <charconv>

using namespace sonde;
using namespace sonde::record;
namespace fs = std::filesystem;

static constexpr std::string_view kPartPrefix = "rank";

namespace {
/// The names of a launcher's variables.
struct Launcher {
  const char *index, *count, *localIndex;
};
} // namespace

/// torchrun comes first, as the others may have started it.
static constexpr Launcher kLaunchers[] = {
    {"RANK", "WORLD_SIZE", "LOCAL_RANK"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
};

static std::string getVariable(const char *name) {
  const char *text = std::getenv(name);
  return text ? text : "";
}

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
  for (const char *variable : {"SONDE_RUN_ID", "SLURM_JOB_ID", "SLURM_STEP_ID",
                               "PMIX_NAMESPACE", "TORCHELASTIC_RUN_ID"})
    if (const char *text = std::getenv(variable))
      job.append(job.empty() ? "" : "/").append(text);
  return job;
}

Rank Rank::get() {
  for (const Launcher &launcher : kLaunchers) {
    std::optional<unsigned> index = parseNumber(getVariable(launcher.index));
    std::optional<unsigned> count = parseNumber(getVariable(launcher.count));
    if (!index || !count || *index >= *count)
      continue;
    Rank rank{*index, *count, describeJob()};
    rank.node = getVariable("GROUP_RANK");
    // The file is RANDOM_FOLDER/attempt_N/LOCAL_RANK/error.json.
    fs::path errorFile = getVariable("TORCHELASTIC_ERROR_FILE");
    rank.attempt = errorFile.parent_path().parent_path();
    rank.localIndex =
        parseNumber(getVariable(launcher.localIndex)).value_or(*index);
    return rank;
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
