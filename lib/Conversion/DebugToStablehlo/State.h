//===- State.h - The table while the program runs ---------------*- C++ -*-===//
//
// Its axes are row, snapshot and column, and its cells are `ui32`, of which
// some hold the bits of an `f32`. So counts are exact, and an update only moves
// cells. The columns that Table.h defines are worked out once, at the end.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_CONVERSION_DEBUGTOSTABLEHLO_STATE_H
#define SONDE_CONVERSION_DEBUGTOSTABLEHLO_STATE_H

#include <cstdint>

namespace sonde::debug_to_stablehlo::state {

enum Column : uint8_t {
  Hit,
  Clock,
  Shard,
  /// Floats, over this hit and those before it. Negating the lowest lets one
  /// `maximum` update both.
  NegatedLowest,
  Highest,

  /// A summary has the columns from here on.
  Nans,
  Infinities,
  Zeros,
  NanOffset,
  InfinityOffset,
  Checksum,
  Elements,
  /// Floats.
  NegatedMin,
  Max,
  /// A finite element's distance from `Centre`, halved, and over `HalfRange`,
  /// lies between -1 and 1. Those distances and their squares are summed.
  Centre,
  HalfRange,
  Distances,
  Squares,
  /// The dynamic sizes follow.
  NumColumns,
};

} // namespace sonde::debug_to_stablehlo::state

#endif // SONDE_CONVERSION_DEBUGTOSTABLEHLO_STATE_H
