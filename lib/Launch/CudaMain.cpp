//===- CudaMain.cpp - Starts a program compiled for a GPU -----------------===//

#include "Launch/Main.h"
#include "Runtime/Cuda/Device.h"

using namespace sonde;
using record::Status;

static Status runOnGpu(const launch::Program &program,
                       const std::vector<record::Array> &inputs,
                       const launch::RunSettings &settings,
                       record::Results &results) {
  cuda::Device &device = cuda::Device::get();
  device.loadModules();
  record::RunWriter writer;
  if (Status status = writer.open(settings.folder, settings.launch, {}))
    return status;

  results = program.run(inputs, settings.numRepeats);
  results.traffic = device.traffic;
  results.traffic->repeats = settings.numRepeats;
  return writer.close(std::nullopt);
}

int main(int argc, char **argv) {
  return launch::runMain(argc, argv, runOnGpu);
}
