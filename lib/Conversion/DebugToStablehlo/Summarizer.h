//===- Summarizer.h - Reduces a tensor to a row of cells --------*- C++ -*-===//

#ifndef SONDE_CONVERSION_DEBUGTOSTABLEHLO_SUMMARIZER_H
#define SONDE_CONVERSION_DEBUGTOSTABLEHLO_SUMMARIZER_H

#include "Conversion/DebugToStablehlo/HloBuilder.h"

namespace sonde::debug_to_stablehlo {

/// Returns null unless `type` is a tensor that StableHLO can reduce.
mlir::RankedTensorType getSummarizedType(mlir::Type type);

/// Returns one row with the columns from `state::Nans` on. With `isForBlame`
/// it counts no zeros, and its range and moments are NaN.
mlir::Value summarize(HloBuilder &builder, mlir::Value tensor, size_t numSizes,
                      bool isForBlame);

} // namespace sonde::debug_to_stablehlo

#endif // SONDE_CONVERSION_DEBUGTOSTABLEHLO_SUMMARIZER_H
