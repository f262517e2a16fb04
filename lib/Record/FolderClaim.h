//===- FolderClaim.h - The right to write a run folder ----------*- C++ -*-===//

#ifndef SONDE_RECORD_FOLDERCLAIM_H
#define SONDE_RECORD_FOLDERCLAIM_H

#include "Record/RunFolder.h"

namespace sonde::record {

/// Keeps other processes from writing this rank's part of a run folder, until
/// it is destroyed or the process ends.
class FolderClaim {
public:
  FolderClaim() = default;
  FolderClaim(const FolderClaim &) = delete;
  ~FolderClaim();

  /// Creates the folder. Refuses one that is in use, that holds anything but a
  /// run, or whose run holds one of `inputs`.
  Status take(const std::filesystem::path &folder,
              const std::vector<std::filesystem::path> &inputs = {});

  /// Returns the number that the ranks of this launch share, and that is above
  /// those of the earlier launches in the folder.
  unsigned getLaunch() const { return launch; }

private:
  Status lock(const std::filesystem::path &folder, int kind);

  std::vector<int> locked;
  unsigned launch = 0;
};

} // namespace sonde::record

#endif // SONDE_RECORD_FOLDERCLAIM_H
