//===- Opt.cpp - mlir-opt with Sonde built in -----------------------------===//

#include "Registration/StandIns.h"
#include "Support/Exhaustion.h"
#include "Support/Filter.h"
#include "Tools/Tools.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "sonde/Pipelines/Registration.h"
#include "llvm/Support/InitLLVM.h"

int sonde::runOptTool(int argc, char **argv) {
  mlir::registerAllPasses();
  sonde::registerPasses();

  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  sonde::registerDialects(registry);
  sonde::registerStandIns(registry);
  auto [input, output] = mlir::registerAndParseCLIOptions(
      argc, argv, "Sonde optimizer driver\n", registry);
  auto config = mlir::MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return mlir::asMainReturnCode(
        mlir::MlirOptMain(argc, argv, input, output, registry));

  llvm::InitLLVM init(argc, argv);
  sonde::reportExhaustion();
  return sonde::runFilter(
      input, output, /*isMlir=*/[](llvm::StringRef) { return true; },
      [&](std::unique_ptr<llvm::MemoryBuffer> file, llvm::raw_ostream &os) {
        return mlir::MlirOptMain(os, std::move(file), registry, config);
      });
}
