//===- Shards.h - A table on each shard -------------------------*- C++ -*-===//

#ifndef SONDE_CONVERSION_DEBUGTOSTABLEHLO_SHARDS_H
#define SONDE_CONVERSION_DEBUGTOSTABLEHLO_SHARDS_H

#include "mlir/IR/Operation.h"

namespace sonde::debug_to_stablehlo {

/// Returns how many shards `op` runs on, or nothing if that cannot be read.
std::optional<int64_t> countShards(mlir::Operation *op);

/// Takes an op whose last operand is the table, of which each shard yields its
/// own. Returns one table again.
mlir::Value joinShards(mlir::Operation *op);

} // namespace sonde::debug_to_stablehlo

#endif // SONDE_CONVERSION_DEBUGTOSTABLEHLO_SHARDS_H
