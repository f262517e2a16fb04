//===- CpuMain.cpp - Starts a program compiled for the CPU ----------------===//

#include "Launch/Heap.h"
#include "Launch/Main.h"
#include "Runtime/ClaimedRun.h"

using namespace sonde;
using record::Status;

static Status runOnCpu(const launch::Program &program,
                       const std::vector<record::Array> &inputs,
                       const launch::RunSettings &settings,
                       record::Results &results) {
  const char *chosen = std::getenv("SONDE_PROBES");
  std::string builtins = chosen ? chosen : program.signature.builtins;
  heap::prepareFor(builtins);
  sondeSetNumThreads(settings.numThreads);
  const char *error = sondeSetOption("probes", builtins.c_str());
  if (!error && !(error = sonde_start_claimed_run_v1(settings.folder.c_str(),
                                                     settings.launch))) {
    results = program.run(inputs, settings.numRepeats);
    error = sondeFinishRun();
  }
  return error ? record::Error{error} : Status();
}

int main(int argc, char **argv) {
  return launch::runMain(argc, argv, runOnCpu);
}
