//===- ResultTypes.h - Types that a trace does not print --------*- C++ -*-===//

#ifndef SONDE_TARGET_THUNDER_RESULTTYPES_H
#define SONDE_TARGET_THUNDER_RESULTTYPES_H

#include "Dialect/Trace/IR/Expressions.h"

namespace sonde::thunder {

/// Thunder prints no types for a call with several results. This works them out
/// from the arguments, for the calls that have no decomposition to tell them.
/// Returns `numResults` types, or none where they cannot be known.
llvm::SmallVector<mlir::Type> inferResultTypes(llvm::StringRef symbolName,
                                               trace::BoundExpr arguments,
                                               size_t numResults);

} // namespace sonde::thunder

#endif // SONDE_TARGET_THUNDER_RESULTTYPES_H
