//===- Passes.h - Lowerings of the trace dialect ----------------*- C++ -*-===//

#ifndef SONDE_CONVERSION_PASSES_H
#define SONDE_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace sonde {

enum class DebugLowering : uint8_t { Calls, Results, Stablehlo };

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "sonde/Conversion/Passes.h.inc"

} // namespace sonde

#endif // SONDE_CONVERSION_PASSES_H
