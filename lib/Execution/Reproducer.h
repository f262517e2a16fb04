//===- Reproducer.h - The op that made a NaN, as a program ------*- C++ -*-===//

#ifndef SONDE_EXECUTION_REPRODUCER_H
#define SONDE_EXECUTION_REPRODUCER_H

#include "Record/RunReader.h"
#include "mlir/IR/BuiltinOps.h"

namespace sonde {

/// If an op made the first NaN of `run`, writes it beside the operands that the
/// runtime saved. `program` has the run's probes, and is not yet lowered. Warns
/// if the op cannot stand alone.
mlir::LogicalResult writeReproducer(mlir::ModuleOp program,
                                    const record::Run &run);

} // namespace sonde

#endif // SONDE_EXECUTION_REPRODUCER_H
