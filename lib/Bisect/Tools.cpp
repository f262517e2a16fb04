//===- Tools.cpp - Runs passes and programs in other processes ------------===//

#include "Bisect/Tools.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::bisect;
namespace fs = std::filesystem;

/// Returns the first error in a tool's output, or else its first line.
static std::string findComplaint(const std::string &log) {
  auto file = MemoryBuffer::getFile(log);
  if (!file)
    return "";
  StringRef text = (*file)->getBuffer();
  for (StringRef line : split(text, '\n'))
    if (line.contains("error: "))
      return line.str();
  return text.split('\n').first.str();
}

static record::Status execute(const Tools &tools, ArrayRef<std::string> command,
                              ArrayRef<std::string> more) {
  SmallVector<StringRef> arguments(command);
  append_range(arguments, more);
  std::string log = tools.scratch / "log", reason;
  std::error_code ignored;
  fs::remove(log, ignored);
  int status =
      sys::ExecuteAndWait(arguments[0], arguments, std::nullopt,
                          {StringRef(), StringRef(), StringRef(log)},
                          tools.timeoutSeconds, /*MemoryLimit=*/0, &reason);
  if (status == 0)
    return record::Status::success();
  if (StringRef(reason).contains("timed out"))
    return record::Error{"it did not end in " +
                         std::to_string(tools.timeoutSeconds) + " s"};
  return record::Error{status < 0 ? "it crashed: " + reason
                                  : findComplaint(log)};
}

record::Status Tools::applyPasses(const std::string &pipeline,
                                  const fs::path &from,
                                  const fs::path &to) const {
  return execute(*this, opt,
                 {"--allow-unregistered-dialect", "--mlir-print-debuginfo",
                  "--pass-pipeline=" + pipeline, from, "-o", to});
}

record::Status Tools::runProgram(const fs::path &program,
                                 const fs::path &folder,
                                 bool dumpsValues) const {
  std::vector<std::string> arguments = {program, "-o", folder};
  if (dumpsValues)
    arguments.emplace_back("--probe=dump");
  return execute(*this, run, arguments);
}

bool bisect::isBadPipeline(const record::Error &error) {
  return any_of(ArrayRef<StringRef>{"to a registered pass", "failed to add",
                                    "no such option", "Failed to load",
                                    "expected pass pipeline"},
                [&](StringRef words) {
                  return StringRef(error.message).contains(words);
                });
}
