//===- CpuMain.cpp - Starts a program compiled for the CPU ----------------===//

#include "Launch/Heap.h"
#include "Launch/Main.h"
#include "sonde/Runtime/Runtime.h"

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
  if (!error && !(error = sondeStartRun(settings.folder.c_str()))) {
    results = program.run(inputs, settings.numRepeats);
    error = sondeFinishRun();
  }
  return error ? record::Error{error} : Status();
}

int main(int argc, char **argv) {
  return launch::runMain(argc, argv, runOnCpu);
}
