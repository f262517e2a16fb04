//===- Rank.h - A process among those of one launch -------------*- C++ -*-===//

#ifndef SONDE_RECORD_RANK_H
#define SONDE_RECORD_RANK_H

#include <filesystem>
#include <optional>
#include <vector>

namespace sonde::record {

/// A process among those that a launcher such as `mpirun` started.
struct Rank {
  /// Reads the launcher's variables. Without one, this is rank 0 of 1.
  static Rank get();

  /// Returns the folder that holds this rank's part of the run in `folder`.
  std::filesystem::path getPart(const std::filesystem::path &folder) const;

  unsigned index = 0, count = 1;
  /// What the launcher calls this launch. It may call others the same.
  std::string job = {};
  /// Under `torchrun`, this machine's number, and what tells apart the launches
  /// on it.
  std::string node = {}, attempt = {};
  /// The number among the ranks on this machine.
  unsigned localIndex = 0;
};

/// Returns the folders in `folder` that are named as parts are, by rank.
std::vector<std::pair<unsigned, std::filesystem::path>>
listParts(const std::filesystem::path &folder);

} // namespace sonde::record

#endif // SONDE_RECORD_RANK_H
