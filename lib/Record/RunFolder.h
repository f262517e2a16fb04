//===- RunFolder.h - Where a run leaves its files ---------------*- C++ -*-===//
//
// docs/run-folder.md defines the format. RunWriter writes it, and readRun
// reads.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_RECORD_RUNFOLDER_H
#define SONDE_RECORD_RUNFOLDER_H

#include "Record/Array.h"
#include "Record/Rank.h"
#include "Record/Run.h"
#include "Record/Status.h"

#include <filesystem>

namespace sonde::record {

/// The folders of a run that hold dumps, and the operands of the first NaN.
inline constexpr const char *kDumpFolder = "dumps";
inline constexpr const char *kNanFolder = "nan";
inline constexpr const char *kReproducerFile = "reproducer.mlir";

/// What a watched program adds: a step as IR, and a script for the guilty op.
inline constexpr const char *kProgramFile = "step.mlir";
inline constexpr const char *kScriptFile = "nan/reproducer.py";

/// Returns true for a file that a run has only if its manifest lists it.
bool isNameOfAddedFile(std::string_view name);

/// Returns the name of an operand's file in `kNanFolder`.
inline std::string getOperandFile(size_t index) {
  return "arg" + std::to_string(index) + ".npy";
}

/// Fails if `folder` holds anything but a run.
Status checkIsWritable(const std::filesystem::path &folder);

/// Returns the files in `kNanFolder` that a NaN may lead to.
std::vector<std::filesystem::path>
listNanFiles(const std::filesystem::path &folder, size_t numOperands);

/// Returns the files that the run in `folder` wrote, but for its manifest.
std::vector<std::filesystem::path>
listRunFiles(const std::filesystem::path &folder);

/// Removes those files, and no others.
void removeRun(const std::filesystem::path &folder);

/// Once the earlier run is removed, a file that is in the way is a user's.
Status checkIsNew(const std::filesystem::path &file);

/// Fails if one of the files that a command replaces is among its inputs.
Status checkKeepsInputs(const std::vector<std::filesystem::path> &replaced,
                        const std::vector<std::filesystem::path> &inputs);

/// Returns `name`, which is a user's text, as part of a file's name.
std::string toFileName(std::string name);

} // namespace sonde::record

#endif // SONDE_RECORD_RUNFOLDER_H
