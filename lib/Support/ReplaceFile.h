//===- ReplaceFile.h - Writes a file whole or not at all --------*- C++ -*-===//
//
// The runtime links this too, so it uses neither MLIR nor LLVM.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_SUPPORT_REPLACEFILE_H
#define SONDE_SUPPORT_REPLACEFILE_H

#include <filesystem>
#include <functional>
#include <iosfwd>

namespace sonde {

/// Has `make` create a draft beside `path`, which then takes the place of
/// `path`, or of the file that it links to. After an error that file is as it
/// was. A device or a pipe is written directly.
[[nodiscard]] std::error_code replaceWithDraft(
    const std::filesystem::path &path,
    const std::function<std::error_code(const std::filesystem::path &)> &make);

/// Likewise for what `write` prints. The file keeps its permissions.
[[nodiscard]] std::error_code
replaceFile(const std::filesystem::path &path,
            const std::function<void(std::ostream &)> &write);

/// Returns true for a draft, which a process that is killed leaves behind.
bool isDraft(const std::filesystem::path &path);

} // namespace sonde

#endif // SONDE_SUPPORT_REPLACEFILE_H
