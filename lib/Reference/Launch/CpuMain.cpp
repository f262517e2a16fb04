//===- CpuMain.cpp - Starts a program compiled for the CPU ----------------===//

#include "Reference/Launch/Heap.h"
#include "Reference/Launch/Main.h"
#include "Runtime/ClaimedRun.h"

using namespace sonde;
using record::Status;

static Status runOnCpu(const launch::Program &program,
                       const std::vector<record::Array> &inputs,
                       const launch::RunOptions &options, unsigned launch,
                       record::Results &results) {
  const char *chosen = std::getenv("SONDE_PROBES");
  std::string builtins = chosen ? chosen : program.signature.builtins;
  heap::prepareFor(builtins);
  sondeSetNumThreads(options.numThreads);
  if (const char *error = sondeSetOption("probes", builtins.c_str()))
    return record::Error{error};
  if (const char *error =
          sonde_start_claimed_run_v1(options.folder.c_str(), launch))
    return record::Error{error};
  results = program.run(inputs, options.numRepeats);
  if (const char *error = sondeFinishRun())
    return record::Error{error};
  return Status::success();
}

int main(int argc, char **argv) {
  return launch::runMain(argc, argv, runOnCpu);
}
