//===- RunFolder.h - Where a run leaves its files ---------------*- C++ -*-===//
//
// docs/run-folder.md defines the format. RunWriter writes it, and readRun
// reads.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_RECORD_RUNFOLDER_H
#define SONDE_RECORD_RUNFOLDER_H

#include "Record/Array.h"
#include "Record/Status.h"

#include <filesystem>

namespace sonde::record {

inline constexpr int kFormatVersion = 1;

/// The folders of a run that hold dumps, and the operands of the first NaN.
inline constexpr const char *kDumpFolder = "dumps";
inline constexpr const char *kNanFolder = "nan";
inline constexpr const char *kReproducerFile = "reproducer.mlir";

/// Returns the name of an operand's file in `kNanFolder`.
inline std::string getOperandFile(size_t index) {
  return "arg" + std::to_string(index) + ".npy";
}

/// A process among those that a launcher such as `mpirun` started.
struct Rank {
  /// Reads the launcher's variables. Without one, this is rank 0 of 1.
  static Rank get();

  /// Returns the folder that holds this rank's part of the run in `folder`.
  std::filesystem::path getPart(const std::filesystem::path &folder) const;

  unsigned index = 0, count = 1;
  /// What tells this launch from others, if the launcher says.
  std::string job;
};

/// Returns the folders in `folder` that are named as parts are, by rank.
std::vector<std::pair<unsigned, std::filesystem::path>>
listParts(const std::filesystem::path &folder);

/// Fails if `folder` holds anything but a run.
Status checkIsWritable(const std::filesystem::path &folder);

/// Removes the run in `folder`. A user's files stay, unless they are in
/// `kDumpFolder` or `kNanFolder`.
void removeRun(const std::filesystem::path &folder);

/// Returns `name`, which is a user's text, as part of a file's name.
std::string toFileName(std::string name);

} // namespace sonde::record

#endif // SONDE_RECORD_RUNFOLDER_H
