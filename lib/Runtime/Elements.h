//===- Elements.h - Reads scalars of any MLIR type --------------*- C++ -*-===//

#ifndef SONDE_RUNTIME_ELEMENTS_H
#define SONDE_RUNTIME_ELEMENTS_H

#include <cstdint>
#include <string_view>

namespace sonde::runtime {

struct FloatFormat;

/// Converts elements of one type to doubles.
class ElementReader {
public:
  /// `type` is an MLIR integer, index, float or complex type. Any other reads
  /// as NaN.
  explicit ElementReader(std::string_view type);

  double operator()(const void *element) const;

private:
  const FloatFormat *format = nullptr;
  unsigned integerBits = 0;
  bool isSigned = false;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_ELEMENTS_H
