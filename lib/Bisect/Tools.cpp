//===- Tools.cpp - Runs passes in other processes -------------------------===//

#include "Bisect/Tools.h"
#include "Bisect/Run/Child.h"

using namespace sonde;
using namespace sonde::bisect;
using record::Status;
namespace fs = std::filesystem;

Status Tools::execute(const std::vector<std::string> &words,
                      std::string *output, std::string *errors) const {
  Child child;
  child.output = output ? scratch / "tool-output" : "/dev/null";
  child.errors = scratch / "tool-errors";
  child.timeoutSeconds = timeoutSeconds;
  child.execute(words);
  if (output)
    *output = readWhole(child.output);
  if (errors)
    *errors = readWhole(child.errors);
  return child.status == 0 ? Status::success() : record::Error{child.failure};
}

Status Tools::applyPasses(llvm::ArrayRef<PassCall> passes, const fs::path &from,
                          const fs::path &to) const {
  std::vector<std::string> words = opt;
  words.insert(words.end(),
               {"--allow-unregistered-dialect", "--mlir-print-debuginfo",
                "--pass-pipeline=" + joinPipeline(passes), from, "-o", to});
  return execute(words);
}
