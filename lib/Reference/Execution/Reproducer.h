//===- Reproducer.h - The op that made a NaN, as a program ------*- C++ -*-===//

#ifndef SONDE_REFERENCE_EXECUTION_REPRODUCER_H
#define SONDE_REFERENCE_EXECUTION_REPRODUCER_H

#include "Record/RunReader.h"
#include "mlir/IR/BuiltinOps.h"

namespace sonde::execution {

/// If an op made the first NaN of `run`, writes it beside the operands that the
/// runtime saved. `program` has the run's probes, and is not yet lowered. Warns
/// if the op cannot stand alone.
mlir::LogicalResult writeReproducer(mlir::ModuleOp program,
                                    const record::Run &run);

} // namespace sonde::execution

#endif // SONDE_REFERENCE_EXECUTION_REPRODUCER_H
