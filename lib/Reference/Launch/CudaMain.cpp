//===- CudaMain.cpp - Starts a program compiled for a GPU -----------------===//

#include "Reference/Cuda/Device.h"
#include "Reference/Launch/Main.h"

using namespace sonde;
using record::Status;

static Status runOnGpu(const launch::Program &program,
                       const std::vector<record::Array> &inputs,
                       const launch::RunOptions &options, unsigned launch,
                       record::Results &results) {
  cuda::Device &device = cuda::Device::get();
  device.loadModules();
  record::RunWriter writer;
  SONDE_RETURN_IF_FAILED(writer.open(options.folder, launch, {}));

  results = program.run(inputs, options.numRepeats);
  results.traffic = device.traffic;
  results.traffic->repeats = options.numRepeats;
  return writer.complete(std::nullopt);
}

int main(int argc, char **argv) {
  return launch::runMain(argc, argv, runOnGpu);
}
