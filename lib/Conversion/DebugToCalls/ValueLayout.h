//===- ValueLayout.h - How the runtime finds a value's elements -*- C++ -*-===//

#ifndef SONDE_CONVERSION_DEBUGTOCALLS_VALUELAYOUT_H
#define SONDE_CONVERSION_DEBUGTOCALLS_VALUELAYOUT_H

#include "Conversion/DebugToCalls/Abi.h"
#include "mlir/IR/Types.h"

namespace sonde::debug_to_calls {

/// Returns how values of `type` lie in host memory once lowered to LLVM. The
/// layout has no data if the host cannot read them as a strided array.
ValueLayout getValueLayout(mlir::Type type);

} // namespace sonde::debug_to_calls

#endif // SONDE_CONVERSION_DEBUGTOCALLS_VALUELAYOUT_H
