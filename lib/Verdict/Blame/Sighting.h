//===- Sighting.h - What a back end saw at one hit --------------*- C++ -*-===//

#ifndef SONDE_VERDICT_BLAME_SIGHTING_H
#define SONDE_VERDICT_BLAME_SIGHTING_H

#include "Record/Array.h"
#include "Record/Run.h"

namespace sonde::blame {

/// The numbers that blame follows. An infinity may have either sign.
enum class Special : uint8_t { Nan, Infinity };

struct Specials {
  bool has(Special special) const {
    return special == Special::Nan ? hasNan : hasInfinity;
  }

  bool hasNan = false, hasInfinity = false;
};

/// Where one element of a value is.
struct Place {
  /// In row-major order.
  int64_t offset;
  uintptr_t address;
};

using Operands = std::vector<std::optional<record::Array>>;

/// A back end has to summarize values. One that still has their elements can
/// override the rest too, and then blame follows single elements.
class Sighting {
public:
  Sighting(size_t probe, uint64_t hit) : probe(probe), hit(hit) {}
  virtual ~Sighting() = default;

  /// Each `value` is a position among the probe's values.
  virtual record::ElementType::Kind getKind(size_t value) const = 0;
  virtual Specials scan(size_t value) const = 0;
  /// Counts the specials that `scan` has found, and says where the first is.
  virtual record::Site locate(size_t value, Special special) const = 0;
  virtual uint64_t hash(size_t value) const = 0;
  /// Returns true if the op writes over this operand.
  virtual bool isOverwritten(size_t value) const = 0;

  /// Returns the places of all the specials in order, or else of none.
  virtual std::vector<Place> list(size_t value, Special special) const {
    return {};
  }
  /// Reads the element that an elementwise op took for its result at `index`.
  virtual std::optional<bool>
  readCondition(size_t value, const std::vector<int64_t> &index) const {
    return std::nullopt;
  }
  /// Copies those of the operands that a replay of the op can use.
  virtual Operands copyOperands() const { return {}; }

  /// The probe's position in its module, and the number of its hit.
  const size_t probe;
  const uint64_t hit;
  std::optional<uint64_t> step;
};

} // namespace sonde::blame

#endif // SONDE_VERDICT_BLAME_SIGHTING_H
