//===- Thunder.cpp - C API for Thunder's printed traces -------------------===//

#include "sonde-c/Thunder.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/CAPI/Utils.h"
#include "sonde/Target/Thunder/Thunder.h"

MlirModule sondeImportThunder(MlirContext context, MlirStringRef text,
                              MlirStringRef fileName) {
  llvm::MemoryBufferRef buffer(unwrap(text), unwrap(fileName));
  return wrap(sonde::importThunder(buffer, unwrap(context)).release());
}

MlirLogicalResult sondeExportThunder(MlirModule module,
                                     MlirStringCallback callback,
                                     void *userData) {
  mlir::detail::CallbackOstream stream(callback, userData);
  return wrap(sonde::exportThunder(unwrap(module), stream));
}
