//===- FolderClaim.cpp - The right to write a run folder ------------------===//

#include "Record/FolderClaim.h"
#include "Record/RunJson.h"

#include <cstring>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

using namespace sonde;
using namespace sonde::record;
namespace fs = std::filesystem;

FolderClaim::~FolderClaim() {
  for (int descriptor : locked) {
    // A child that was forked meanwhile would keep the lock alive.
    flock(descriptor, LOCK_UN);
    close(descriptor);
  }
}

Status FolderClaim::lock(const fs::path &folder, int kind) {
  int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0)
    return Error{"cannot open the run folder " + quote(folder) + ": " +
                 std::strerror(errno)};
  locked.push_back(descriptor);
  // Any other error says that this file system has no locks.
  if (flock(descriptor, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return Error{
        "the run folder " + quote(folder) +
        " is in use by another process; give each a folder of its own"};
  return Status::success();
}

/// Returns true if a part cannot be of the launch that `rank` is starting in.
static bool isOfOtherLaunch(Json &manifest, const Rank &rank) {
  return manifest["rank"] == rank.index || manifest["ranks"] != rank.count ||
         manifest["job"] != rank.job ||
         (manifest["node"] == rank.node && manifest["attempt"] != rank.attempt);
}

/// Not every launcher names its launches, but each starts a rank only once. So
/// a rank joins the newest launch in the folder, unless it has a part in it.
static unsigned findLaunch(const fs::path &folder, const Rank &rank) {
  unsigned launch = 1;
  for (const auto &[index, part] : listParts(folder))
    if (Json manifest; succeeded(readManifest(part, manifest)))
      launch = std::max(launch, getLaunchNumber(manifest) +
                                    isOfOtherLaunch(manifest, rank));
  return launch;
}

Status FolderClaim::take(const fs::path &folder,
                         const std::vector<fs::path> &inputs) {
  Rank rank = Rank::get();
  fs::path part = rank.getPart(folder);
  SONDE_RETURN_IF_FAILED(checkIsWritable(folder));
  SONDE_RETURN_IF_FAILED(checkIsWritable(part));
  std::error_code code;
  if (fs::create_directories(part, code); code)
    return Error{"cannot create the run folder " + quote(folder) + ": " +
                 code.message()};
  SONDE_RETURN_IF_FAILED(lock(part, LOCK_EX));

  // A run that is killed could not tell this file from its own.
  if (Json manifest;
      succeeded(readManifest(part, manifest)) && !mayHaveNanFile(manifest))
    SONDE_RETURN_IF_FAILED(checkIsNew(part / kNanFile));

  std::vector<fs::path> replaced;
  if (!inputs.empty())
    replaced = listRunFiles(part);
  if (rank.count > 1) {
    SONDE_RETURN_IF_FAILED(lock(folder, LOCK_SH));
    launch = findLaunch(folder, rank);
    for (fs::path &file : listRunFiles(folder))
      replaced.push_back(std::move(file));
  }
  return checkKeepsInputs(replaced, inputs);
}
