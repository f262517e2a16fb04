//===- ReplaceFile.cpp - Writes a file whole or not at all ----------------===//

#include "Support/ReplaceFile.h"

#include <cerrno>
#include <fstream>
#include <random>
#include <unistd.h>

namespace fs = std::filesystem;

static constexpr const char *kDraftExtension = ".sonde-draft";

static std::error_code getLastError() {
  return {errno == 0 ? EIO : errno, std::generic_category()};
}

/// Returns true for a path such as `/proc/self/fd/1`, whose file someone has
/// open.
static bool namesDescriptor(const fs::path &path) {
  std::error_code code;
  return fs::canonical(path.parent_path(), code).string().rfind("/proc/", 0) ==
         0;
}

/// Unlike `fs::canonical`, it follows a link to a file that is not there yet.
static fs::path followLinks(fs::path path) {
  for (std::error_code code;
       fs::is_symlink(path, code) && !namesDescriptor(path);)
    path = path.parent_path() / fs::read_symlink(path, code);
  return path;
}

bool sonde::isDraft(const fs::path &path) {
  return path.extension() == kDraftExtension;
}

std::error_code sonde::replaceWithDraft(
    const fs::path &path,
    const std::function<std::error_code(const fs::path &)> &make) {
  std::error_code code;
  fs::file_status status = fs::status(path, code);
  if (!fs::status_known(status))
    return code;
  fs::path target = followLinks(path);
  if (namesDescriptor(target) ||
      (fs::exists(status) && !fs::is_regular_file(status)))
    return make(path);
  // Renaming would get past a file's being read-only.
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0)
    return getLastError();

  fs::path draft = target.parent_path() /
                   (std::to_string(getpid()) + '-' +
                    std::to_string(std::random_device()()) + kDraftExtension);
  code = make(draft);
  if (!code)
    fs::rename(draft, target, code);
  if (std::error_code ignored; code)
    fs::remove(draft, ignored);
  return code;
}

std::error_code
sonde::replaceFile(const fs::path &path,
                   const std::function<void(std::ostream &)> &write) {
  return replaceWithDraft(path, [&](const fs::path &draft) {
    std::ofstream file(draft, std::ios::binary);
    if (!file)
      return getLastError();
    if (std::error_code ignored; fs::is_regular_file(path, ignored))
      fs::permissions(draft, fs::status(path, ignored).permissions(), ignored);
    write(file);
    file.close();
    return file ? std::error_code() : getLastError();
  });
}
