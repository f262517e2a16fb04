//===- ElementType.h - The types of the numbers in an array -----*- C++ -*-===//

#ifndef SONDE_RECORD_ELEMENTTYPE_H
#define SONDE_RECORD_ELEMENTTYPE_H

#include <cstdint>
#include <string>
#include <string_view>

namespace sonde::record {

struct FloatFormat {
  /// Which bit patterns are not finite numbers.
  enum Encoding : uint8_t {
    Ieee,
    /// No infinity, and only all ones is NaN.
    AllOnesIsNan,
    /// No infinity, and NaN takes the place of negative zero.
    NegativeZeroIsNan,
    OnlyFinite,
  };

  unsigned exponentBits = 0, fractionBits = 0;
  int bias = 0;
  Encoding encoding = OnlyFinite;
  /// x87 stores the leading bit of the significand, above the fraction.
  bool storesLeadingBit = false;
};

/// There is one object for each type, so pointers to them compare as types do.
struct ElementType {
  enum Kind : uint8_t { Unknown, Boolean, Signed, Unsigned, Float };

  /// Takes any name. That of no MLIR number has the kind `Unknown`.
  static const ElementType &get(std::string_view name);
  /// These return null for a name that they do not know.
  static const ElementType *fromNumpy(std::string_view name);
  static const ElementType *fromSafetensors(std::string_view name);

  bool isFloat() const { return kind == Float; }
  bool isInteger() const { return kind == Signed || kind == Unsigned; }
  bool isComplex() const { return number != this; }
  /// Returns true if an array file can hold it.
  bool isStorable() const { return !numpy.empty(); }
  /// Returns true if NumPy stores its bits as unsigned integers.
  bool isStoredAsBits() const {
    return isFloat() && isStorable() && numpy[0] == 'u';
  }

  /// Returns the largest finite number of a float type.
  double getLargest() const;

  /// Its name in MLIR, and where it has one in NumPy's headers.
  std::string name;
  std::string_view numpy;
  /// The distance between elements in an array.
  int64_t bytes = 0;

  /// The type of each part of a complex element, and else this type.
  const ElementType *number = this;
  /// These describe that number. A signless integer counts as signed.
  Kind kind = Unknown;
  unsigned bits = 0;
  FloatFormat format;
};

} // namespace sonde::record

#endif // SONDE_RECORD_ELEMENTTYPE_H
