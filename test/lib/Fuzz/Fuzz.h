//===- Fuzz.h - What the fuzz targets share ---------------------*- C++ -*-===//

#ifndef SONDE_TEST_FUZZ_H
#define SONDE_TEST_FUZZ_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <filesystem>

namespace sonde::fuzz {

/// Divides an input that stands for several files.
inline constexpr llvm::StringLiteral kDivider = "\n=====\n";

/// Each target defines this. It returns true if the input was accepted.
bool run(llvm::StringRef input);

/// Writes the parts of `input` under `names`, and returns their folder, which
/// holds nothing else.
std::filesystem::path writeFiles(llvm::StringRef input,
                                 llvm::ArrayRef<const char *> names);

/// Ends the process as a finding, unless `condition` holds.
void require(bool condition, const char *message);

} // namespace sonde::fuzz

#endif // SONDE_TEST_FUZZ_H
