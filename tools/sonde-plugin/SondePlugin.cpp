//===- SondePlugin.cpp - Dialect and pass plugin for mlir-opt -------------===//

#include "Registration/StandIns.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "sonde/Pipelines/Registration.h"
#include "sonde/Version.h"

extern "C" LLVM_ATTRIBUTE_WEAK mlir::DialectPluginLibraryInfo
mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Sonde", SONDE_VERSION,
          [](mlir::DialectRegistry *registry) {
            sonde::registerDialects(*registry);
            sonde::registerStandIns(*registry);
            // With the passes too, one flag is enough to load Sonde.
            sonde::registerPasses();
          }};
}

extern "C" LLVM_ATTRIBUTE_WEAK mlir::PassPluginLibraryInfo
mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Sonde", SONDE_VERSION,
          sonde::registerPasses};
}
