//===- Abi.h - How compiled probes reach the runtime ------------*- C++ -*-===//
//
// This is private to `trace-lower-debug` and the runtime. Each probe calls
//
//   void sonde_hit_v1(void **state, const char *plan, int64_t probe,
//                     const UnrankedMemRef *values);
//
// `plan` is a JSON list of the module's probes, and `state` is a global that
// starts as null. `values` holds those of the probe's values that have data. A
// change here needs a new symbol, so that old programs keep running.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_CONVERSION_DEBUGTOCALLS_ABI_H
#define SONDE_CONVERSION_DEBUGTOCALLS_ABI_H

#include <cstdint>
#include <string>
#include <vector>

namespace sonde::debug_to_calls {

inline constexpr const char *kHitSymbol = "sonde_hit_v1";

/// MLIR's descriptor. The ranked one holds the allocated and the aligned
/// pointer, then an offset, the sizes and the strides, all counting elements.
struct UnrankedMemRef {
  int64_t rank;
  const void *descriptor;
};

/// Returns the distance between numbers of this width in an array. LLVM rounds
/// a size up to its alignment, which is at most 16 bytes.
inline int64_t getPaddedBytes(int64_t bits) {
  if (bits > 128)
    return (bits + 127) / 128 * 16;
  int64_t bytes = 1;
  while (8 * bytes < bits)
    bytes *= 2;
  return bytes;
}

/// How a value's elements lie in memory.
struct ValueLayout {
  bool hasData() const { return !elementType.empty(); }

  /// The scalar type, which is empty if the value has no data.
  std::string elementType;
  int64_t elementBytes = 0;
  /// The shape of each element of the memref, if that is a vector, and the
  /// bytes that each such element takes.
  std::vector<int64_t> laneSizes, laneStrides;
  int64_t slotBytes = 0;
};

/// Calls `visit(key, field)` on what is stored among a value's keys.
template <typename Layout, typename Visitor>
void forEachLayoutField(Layout &layout, Visitor visit) {
  visit("element", layout.elementType);
  visit("bytes", layout.elementBytes);
  visit("lanes", layout.laneSizes);
  visit("lane_strides", layout.laneStrides);
  visit("slot", layout.slotBytes);
}

} // namespace sonde::debug_to_calls

#endif // SONDE_CONVERSION_DEBUGTOCALLS_ABI_H
