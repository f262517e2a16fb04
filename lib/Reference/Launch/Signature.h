//===- Signature.h - What a compiled program takes and gives ----*- C++ -*-===//

#ifndef SONDE_REFERENCE_LAUNCH_SIGNATURE_H
#define SONDE_REFERENCE_LAUNCH_SIGNATURE_H

#include "Record/Array.h"

namespace sonde::launch {

inline constexpr int64_t kDynamic = -1;

/// An argument or a result: an array, or a number as one of rank 0.
struct Port {
  /// Returns text such as `f32[?, 3]`.
  std::string describe() const;
  bool hasStaticShape() const;

  std::string name;
  /// Its place in a trace's collection, such as `cotangent_0`, or nothing.
  std::string role;
  const record::ElementType *elementType = nullptr;
  /// Missing if the rank is unknown.
  std::optional<std::vector<int64_t>> shape;
  /// Whether the program may write to it.
  bool isBuffer = false;
  bool isCotangent = false;
};

/// An executable holds one, which only the same release of Sonde reads.
struct Signature {
  static Signature decode(const char *text);
  std::string encode() const;

  std::vector<Port> arguments, results;
  /// If the last result is a table of probes, its manifest.
  std::string manifest;
  /// The built-in probes that are on by default, as in `nan,stats`.
  std::string builtins;
};

} // namespace sonde::launch

#endif // SONDE_REFERENCE_LAUNCH_SIGNATURE_H
