//===- sonde-opt.cpp - mlir-opt with Sonde built in -----------------------===//

#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "sonde/Pipelines/Registration.h"

int main(int argc, char **argv) {
  mlir::registerAllPasses();
  sonde::registerPasses();

  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  sonde::registerDialects(registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Sonde optimizer driver\n", registry));
}
