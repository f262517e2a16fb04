//===- Passes.td - Every pass, for the C API ---------------*- tablegen -*-===//

#ifndef SONDE_C_PASSES_TD
#define SONDE_C_PASSES_TD

include "sonde/Conversion/Passes.td"
include "sonde/Dialect/Trace/Transforms/Passes.td"

#endif // SONDE_C_PASSES_TD
