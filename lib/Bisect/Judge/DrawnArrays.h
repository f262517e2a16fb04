//===- DrawnArrays.h - Arrays of one kind of number -------------*- C++ -*-===//

#ifndef SONDE_BISECT_JUDGE_DRAWNARRAYS_H
#define SONDE_BISECT_JUDGE_DRAWNARRAYS_H

#include "Bisect/Run/Interface.h"

namespace sonde::bisect {

enum class Numbers : uint8_t {
  /// As `sonde run --random-inputs` makes them.
  Usual,
  Signed,
  Wide,
  Ties,
  Positive,
  Negative,
  Extremes,
  Zeros,
  NotFinite,
  /// For integers only.
  Ones,
};

/// For both, `port` has a static shape. The same `words` give the same array.
record::Array drawArray(const launch::Port &port, Numbers numbers,
                        const Interface &interface,
                        std::initializer_list<uint32_t> words);
record::Array fillArray(const launch::Port &port, double number);

} // namespace sonde::bisect

#endif // SONDE_BISECT_JUDGE_DRAWNARRAYS_H
