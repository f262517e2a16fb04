//===- ValueLayout.h - How the runtime finds a value's elements -*- C++ -*-===//

#ifndef SONDE_CONVERSION_LOWERDEBUG_VALUELAYOUT_H
#define SONDE_CONVERSION_LOWERDEBUG_VALUELAYOUT_H

#include "Record/ProbeTable.h"
#include "mlir/IR/Types.h"

namespace sonde {

/// Returns how values of `type` lie in host memory once lowered to LLVM. The
/// layout has no data if the host cannot read them as a strided array.
record::ValueLayout getValueLayout(mlir::Type type);

} // namespace sonde

#endif // SONDE_CONVERSION_LOWERDEBUG_VALUELAYOUT_H
