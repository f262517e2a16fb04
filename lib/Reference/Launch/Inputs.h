//===- Inputs.h - Finds an array for each argument --------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_LAUNCH_INPUTS_H
#define SONDE_REFERENCE_LAUNCH_INPUTS_H

#include "Reference/Launch/Signature.h"

#include <filesystem>

namespace sonde::launch {

struct InputOptions {
  /// Each is `[NAME=]SOURCE`, as docs/running.md describes.
  std::vector<std::string> sources;
  /// Whether an argument with no source gets random values.
  bool fillsRandomly = false;
  int64_t seed = 0;
  /// Whether such an argument gets an array with no type instead, which the
  /// caller is to fill.
  bool leavesRandomOpen = false;
};

struct InputProblem {
  std::string message;
  /// The argument that it is about, if it is about one.
  std::optional<size_t> argument;
  bool isError = true;
};

struct Inputs {
  bool hasErrors() const;

  /// Without errors, one of the right type for each argument.
  std::vector<record::Array> arrays;
  std::vector<InputProblem> problems;
  /// The files that were read.
  std::vector<std::filesystem::path> files;
};

Inputs loadInputs(const std::vector<Port> &arguments,
                  const InputOptions &options);

/// Gives each argument that has no type that of the array which `options` has
/// for it, if they have one.
void takeTypesFromInputs(std::vector<Port> &arguments,
                         const InputOptions &options);

} // namespace sonde::launch

#endif // SONDE_REFERENCE_LAUNCH_INPUTS_H
