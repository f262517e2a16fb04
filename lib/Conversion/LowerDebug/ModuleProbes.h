//===- ModuleProbes.h - What each lowering of probes starts from *- C++ -*-===//

#ifndef SONDE_CONVERSION_LOWERDEBUG_MODULEPROBES_H
#define SONDE_CONVERSION_LOWERDEBUG_MODULEPROBES_H

#include "Analysis/Plan/Planner.h"

namespace sonde::lower_debug {

struct ModuleProbes : plan::ModulePlan {
  /// The probes' operands that are buffers on a device.
  llvm::DenseSet<mlir::Value> deviceBuffers;
};

/// Warns that a value reaches the probe as a type alone.
inline void warnOfNoData(plan::NamedProbe &probe, size_t value,
                         llvm::StringRef reason) {
  // A Python object has no data to lose.
  mlir::Type type = probe.op->getOperand(value).getType();
  if (!llvm::isa<trace::TraceDialect>(type.getDialect()))
    emitWarning(probe.op.getLoc())
        << "probe '" << probe.name << "' passes no data for value #" << value
        << ": " << reason << " this " << type << " as an array";
}

} // namespace sonde::lower_debug

#endif // SONDE_CONVERSION_LOWERDEBUG_MODULEPROBES_H
