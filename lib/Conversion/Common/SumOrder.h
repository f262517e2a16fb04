//===- SumOrder.h - Marks sums that may be reordered ------------*- C++ -*-===//

#ifndef SONDE_CONVERSION_COMMON_SUMORDER_H
#define SONDE_CONVERSION_COMMON_SUMORDER_H

#include "llvm/ADT/StringRef.h"

namespace sonde::codegen {

/// Is on an addition that has so many more digits than its result will keep
/// that its order is left to the vectorizer.
constexpr llvm::StringLiteral kAnyOrderAttrName = "sonde.any_order";

} // namespace sonde::codegen

#endif // SONDE_CONVERSION_COMMON_SUMORDER_H
