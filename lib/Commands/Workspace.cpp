//===- Workspace.cpp - What a command needs to read programs --------------===//

#include "Commands/Workspace.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "sonde/Pipelines/Registration.h"

using namespace mlir;

sonde::Workspace::Workspace(raw_ostream &err, MLIRContext::Threading threading)
    : context(threading), located(sources, &context, err),
      placeless(&context, [this, &err](Diagnostic &diag) {
        if (!isa<UnknownLoc>(diag.getLocation()))
          return failure();
        err << (diag.getSeverity() == DiagnosticSeverity::Error ? "error: "
                                                                : "warning: ")
            << diag << '\n';
        for (Diagnostic &note : diag.getNotes())
          located.emitDiagnostic(note.getLocation(), note.str(),
                                 note.getSeverity());
        return success();
      }) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
}
