//===- OpenPipelines.cpp - Opens registered pipelines ---------------------===//
//
// Only the user's tool knows what is registered, so it is asked to print what
// it would run.
//
//===----------------------------------------------------------------------===//

#include "Bisect/OpenPipelines.h"
#include "llvm/ADT/STLExtras.h"

using namespace sonde;
using namespace sonde::bisect;
using llvm::ArrayRef;
using llvm::StringRef;
using record::Status;

/// `listed` is empty if the tool's answer cannot be read.
static Status listPasses(const Tools &tools, ArrayRef<PassCall> passes,
                         std::vector<PassCall> &listed) {
  // The empty program has no inner module, so nothing runs.
  std::vector<std::string> words = tools.opt;
  std::string nested = passes.empty() ? "" : joinPipeline(passes);
  words.insert(words.end(),
               {"--dump-pass-pipeline",
                "--pass-pipeline=builtin.module(" + nested + ')', "/dev/null"});
  std::string dump;
  SONDE_RETURN_IF_FAILED(tools.execute(words, nullptr, &dump));
  StringRef inner = StringRef(dump).split("builtin.module(").second.rtrim();
  listed.clear();
  if (!inner.consume_back(")") || failed(splitPipeline(inner, listed)))
    listed.clear();
  return Status::success();
}

static bool haveSameNames(ArrayRef<PassCall> first, ArrayRef<PassCall> second) {
  return llvm::equal(llvm::map_range(first, std::mem_fn(&PassCall::getName)),
                     llvm::map_range(second, std::mem_fn(&PassCall::getName)));
}

Status bisect::openPipelines(const Tools &tools,
                             std::vector<PassCall> &passes) {
  std::vector<PassCall> listed, opened;
  // If it fails with no passes too, the tool lacks the flag.
  if (succeeded(listPasses(tools, passes, listed))
          ? haveSameNames(passes, listed)
          : failed(listPasses(tools, {}, listed)))
    return Status::success();

  for (PassCall pass : passes) {
    std::vector<std::string> setup = std::exchange(pass.setup, {});
    if (Status status = listPasses(tools, pass, listed); failed(status))
      return record::Error{"cannot use '" + pass.text +
                           "': " + status.getMessage()};
    pass.setup = std::move(setup);
    // Not every pass reads the options that it prints.
    std::vector<PassCall> again;
    if (listed.empty() || haveSameNames(pass, listed) ||
        failed(listPasses(tools, listed, again))) {
      opened.push_back(pass);
      continue;
    }
    for (PassCall &inner : listed) {
      inner.pipeline = pass.getName().str();
      opened.push_back(std::move(inner));
    }
  }
  passes = std::move(opened);
  return Status::success();
}
