//===- Registration.cpp - Flags for mlir-translate ------------------------===//

#include "mlir/InitAllDialects.h"
#include "mlir/Tools/mlir-translate/Translation.h"
#include "sonde/Dialect/Trace/IR/TraceDialect.h"
#include "sonde/Target/Thunder/Thunder.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

static void registerDialects(DialectRegistry &registry) {
  // Reading the other dialects lets the exporter say what it cannot write.
  registerAllDialects(registry);
  registry.insert<sonde::trace::TraceDialect>();
}

void sonde::registerThunderTranslations() {
  // TranslateToMLIRRegistration would print the module without its locations,
  // which are the only link from an op to the user's source.
  TranslateRegistration(
      "import-thunder", "Read Lightning Thunder's printed traces",
      [](const std::shared_ptr<llvm::SourceMgr> &sourceMgr, raw_ostream &os,
         MLIRContext *context) {
        OwningOpRef<ModuleOp> module = importThunder(
            *sourceMgr->getMemoryBuffer(sourceMgr->getMainFileID()), context);
        if (!module)
          return failure();
        module->print(os, OpPrintingFlags().enableDebugInfo().assumeVerified());
        return success();
      });
  TranslateFromMLIRRegistration("export-thunder",
                                "Print trace IR as Lightning Thunder does",
                                exportThunder, registerDialects);
}
