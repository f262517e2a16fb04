//===- sonde-translate.cpp - Reads and prints Thunder traces --------------===//

#include "mlir/Tools/mlir-translate/MlirTranslateMain.h"
#include "sonde/Target/Thunder/Thunder.h"

int main(int argc, char **argv) {
  sonde::registerThunderTranslations();
  return mlir::failed(
      mlir::mlirTranslateMain(argc, argv, "Sonde translation tool"));
}
