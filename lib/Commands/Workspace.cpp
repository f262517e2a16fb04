//===- Workspace.cpp - What a command needs to read programs --------------===//

#include "Commands/Workspace.h"
#include "Registration/StandIns.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "sonde/Pipelines/Registration.h"

using namespace mlir;

sonde::commands::Workspace::Workspace(raw_ostream &err,
                                      MLIRContext::Threading threading)
    : context(threading), printer(&context, sources, err) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerDialects(registry);
  registerStandIns(registry);
  context.appendDialectRegistry(registry);
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
}
