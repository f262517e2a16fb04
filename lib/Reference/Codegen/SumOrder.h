//===- SumOrder.h - Marks sums that may be reordered ------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_SUMORDER_H
#define SONDE_REFERENCE_CODEGEN_SUMORDER_H

#include "llvm/ADT/StringRef.h"

namespace sonde::codegen {

/// Is on an addition that has so many more digits than its result will keep
/// that its order is left to the vectorizer.
constexpr llvm::StringLiteral kAnyOrderAttrName = "sonde.any_order";

} // namespace sonde::codegen

#endif // SONDE_REFERENCE_CODEGEN_SUMORDER_H
