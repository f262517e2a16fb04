//===- Linker.cpp - Links an object with Sonde's libraries ----------------===//

#include "Reference/Execution/Linker.h"
#include "Support/ReplaceFile.h"
#include "Support/TextFile.h"
#include "sonde/Runtime/Runtime.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <dlfcn.h>
#include <filesystem>

using namespace llvm;
using namespace sonde::execution;
namespace fs = std::filesystem;

std::string sonde::execution::findLibrary(StringRef name) {
  Dl_info runtime = {};
  dladdr(reinterpret_cast<void *>(&sondeStartRun), &runtime);
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(runtime.dli_fname, ignored), ignored)
      .replace_filename(name.str());
}

static void addSharedLibrary(std::vector<std::string> &command,
                             const fs::path &path) {
  if (!path.has_parent_path())
    return command.push_back("-l:" + path.string());
  std::error_code ignored;
  fs::path whole = fs::absolute(path, ignored).lexically_normal();
  // `-Wl,` would split a path at its commas.
  command.insert(command.end(), {whole, "-Xlinker", "-rpath", "-Xlinker",
                                 whole.parent_path()});
}

Error sonde::execution::link(StringRef object, StringRef mainArchive,
                             ArrayRef<std::string> libraries,
                             ArrayRef<std::string> spareLibraries,
                             StringRef output) {
  std::string name = sys::Process::GetEnv("CXX").value_or("c++");
  ErrorOr<std::string> compiler = sys::findProgramByName(name);
  if (!compiler)
    return createStringError("linking needs a C++ compiler, and there is no '" +
                             name + "'; install g++, or set CXX");

  SmallString<128> objectPath;
  if (std::error_code code =
          sys::fs::createTemporaryFile("sonde", "o", objectPath))
    return errorCodeToError(code);
  FileRemover remover(objectPath);
  if (std::error_code code =
          writeFile(objectPath, [&](raw_ostream &os) { os << object; }))
    return errorCodeToError(code);

  std::vector<std::string> command = {
      name,
      objectPath.c_str(),
      findLibrary(mainArchive),
      findLibrary("libSondeLaunch.a"),
      findLibrary("libSondeBlame.a"),
      findLibrary("libSondeRecord.a"),
      "-s",
      "-static-libstdc++",
      "-static-libgcc",
      "-pthread",
      "-Wl,--gc-sections,-rpath,$ORIGIN,--no-as-needed"};
  for (const std::string &library : libraries)
    addSharedLibrary(command, library);
  command.insert(command.end(), {"-Wl,--as-needed", "-ldl", "-lm"});
  addSharedLibrary(command, findLibrary("libsonde_runtime.so.1"));
  for (const std::string &library : spareLibraries)
    addSharedLibrary(command, library);

  std::string reason;
  bool hasFailed = false;
  std::error_code code =
      replaceWithDraft(output.str(), [&](const fs::path &draft) {
        command.insert(command.end(), {"-o", draft});
        SmallVector<StringRef> arguments(command.begin(), command.end());
        hasFailed = sys::ExecuteAndWait(*compiler, arguments, std::nullopt, {},
                                        0, 0, &reason) != 0;
        return hasFailed ? std::make_error_code(std::errc::io_error)
                         : std::error_code();
      });
  if (hasFailed)
    return createStringError("'" + name + "' has failed" +
                             (reason.empty() ? "" : ": " + reason));
  return errorCodeToError(code);
}
