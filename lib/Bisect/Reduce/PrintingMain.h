//===- PrintingMain.h - Puts a sample's input inside it ---------*- C++ -*-===//

#ifndef SONDE_BISECT_REDUCE_PRINTINGMAIN_H
#define SONDE_BISECT_REDUCE_PRINTINGMAIN_H

#include "Bisect/Reduce/Sample.h"

namespace sonde::bisect {

/// Returns a copy of the sample with a `main` that takes and returns nothing.
/// It calls the entry on the sample's input, and prints what has changed.
mlir::OwningOpRef<mlir::ModuleOp> addPrintingMain(const Sample &sample);

} // namespace sonde::bisect

#endif // SONDE_BISECT_REDUCE_PRINTINGMAIN_H
