//===- Elements.h - Reads scalars of any MLIR type --------------*- C++ -*-===//

#ifndef SONDE_RUNTIME_ELEMENTS_H
#define SONDE_RUNTIME_ELEMENTS_H

#include <cstdint>
#include <string_view>

namespace sonde::runtime {

struct FloatFormat;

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
/// side, and each takes `bytes`.
class ElementReader {
public:
  /// `type` is an MLIR integer, index, float or complex type. Any other reads
  /// as NaN.
  explicit ElementReader(std::string_view type);

  /// Returns the real part of a complex element.
  double operator()(const void *element) const;

  bool isFloat() const { return format != nullptr; }

  /// Returns the elements as f32, in `buffer` if need be, or null if they are
  /// not f32, f16 or bf16.
  const float *readFloats(const char *elements, int64_t count,
                          float *buffer) const;
  /// A real number keeps its sign.
  void readMagnitudes(const char *elements, int64_t count, int64_t bytes,
                      double *numbers) const;

  Specials findSpecials(const char *elements, int64_t count,
                        int64_t bytes) const;
  /// Counts the NaNs, or else the infinities, in at most a block.
  int64_t countSpecials(const char *elements, int64_t count, int64_t bytes,
                        bool countsNans) const;

private:
  const FloatFormat *format = nullptr;
  unsigned integerBits = 0;
  bool isSigned = false, isComplex = false;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_ELEMENTS_H
