//===- Elements.h - Reads scalars of any MLIR type --------------*- C++ -*-===//

#ifndef SONDE_RECORD_SCANS_ELEMENTS_H
#define SONDE_RECORD_SCANS_ELEMENTS_H

#include "Record/ElementType.h"

namespace sonde::scans {

/// Which numbers that are not finite some elements hold. A NaN may hide the
/// infinities.
struct Specials {
  void operator|=(Specials other) {
    hasNan |= other.hasNan;
    hasPositiveInfinity |= other.hasPositiveInfinity;
    hasNegativeInfinity |= other.hasNegativeInfinity;
  }

  bool hasNan = false, hasPositiveInfinity = false, hasNegativeInfinity = false;
};

/// Reads elements of one type. Where it takes `count` of them, they lie side by
/// side.
class ElementReader {
public:
  /// A type that is no number reads as NaN.
  explicit ElementReader(const record::ElementType &type);

  /// Returns the real part of a complex element.
  double operator()(const void *element) const;

  /// Returns the elements as f32, in `buffer` if need be, or null if they are
  /// not f32, f16 or bf16.
  const float *readFloats(const char *elements, int64_t count,
                          float *buffer) const;
  /// A real number keeps its sign.
  void readMagnitudes(const char *elements, int64_t count,
                      double *numbers) const;
  Specials findSpecials(const char *elements, int64_t count) const;
  /// Counts the NaNs, or else the infinities, in at most a block.
  int64_t countSpecials(const char *elements, int64_t count,
                        bool countsNans) const;

  const record::ElementType &type;

private:
  /// The formats that have a faster way than bit by bit.
  enum Shortcut : uint8_t { None, F16, BF16, F32, F64 };

  Shortcut shortcut = None;
};

} // namespace sonde::scans

#endif // SONDE_RECORD_SCANS_ELEMENTS_H
