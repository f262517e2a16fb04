//===- Addresses.h - The integers that stand for a buffer -------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_HOSTSYNC_ADDRESSES_H
#define SONDE_ANALYSIS_HOSTSYNC_ADDRESSES_H

#include "Analysis/Flow/ValueFlow.h"

namespace sonde::host_sync {

/// Returns true for an op that gives a buffer's address as an integer, and for
/// one that does the reverse.
bool takesAddress(mlir::Operation *op);
bool makesPointer(mlir::Operation *op);

/// Returns the integers that are computed from a buffer's address, through
/// arithmetic, control flow and calls.
llvm::DenseSet<mlir::Value> findAddresses(mlir::Operation *root,
                                          const flow::ValueFlow &flow);

} // namespace sonde::host_sync

#endif // SONDE_ANALYSIS_HOSTSYNC_ADDRESSES_H
