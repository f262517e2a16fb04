//===- ElementType.cpp - The types of the numbers in an array -------------===//

#include "Record/ElementType.h"
#include "Conversion/DebugToCalls/Abi.h"

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <map>
#include <mutex>

using namespace sonde::record;

namespace {
struct KnownType {
  std::string_view name, numpy, safetensors;
  FloatFormat format = {};
};
} // namespace

/// Every float, and every other type that a file can hold. Of those that share
/// a name in a file, the first is meant.
static constexpr KnownType kKnownTypes[] = {
    {"i1", "b1", "BOOL"},
    {"i8", "i1", "I8"},
    {"i16", "i2", "I16"},
    {"i32", "i4", "I32"},
    {"i64", "i8", "I64"},
    {"ui8", "u1", "U8"},
    {"ui16", "u2", "U16"},
    {"ui32", "u4", "U32"},
    {"ui64", "u8", "U64"},
    {"si8", "i1", "I8"},
    {"si16", "i2", "I16"},
    {"si32", "i4", "I32"},
    {"si64", "i8", "I64"},
    {"index", "i8", "I64"},
    {"complex<f32>", "c8", "C64"},
    {"complex<f64>", "c16", "C128"},
    {"f16", "f2", "F16", {5, 10, 15, FloatFormat::Ieee}},
    {"f32", "f4", "F32", {8, 23, 127, FloatFormat::Ieee}},
    {"f64", "f8", "F64", {11, 52, 1023, FloatFormat::Ieee}},
    {"bf16", "u2", "BF16", {8, 7, 127, FloatFormat::Ieee}},
    {"f80", "", "", {15, 63, 16383, FloatFormat::Ieee, true}},
    {"f128", "", "", {15, 112, 16383, FloatFormat::Ieee}},
    {"f8E5M2", "u1", "F8_E5M2", {5, 2, 15, FloatFormat::Ieee}},
    {"f8E4M3", "u1", "", {4, 3, 7, FloatFormat::Ieee}},
    {"f8E3M4", "u1", "", {3, 4, 3, FloatFormat::Ieee}},
    {"f8E4M3FN", "u1", "F8_E4M3", {4, 3, 7, FloatFormat::AllOnesIsNan}},
    {"f8E8M0FNU", "u1", "F8_E8M0", {8, 0, 127, FloatFormat::AllOnesIsNan}},
    {"f8E5M2FNUZ",
     "u1",
     "F8_E5M2FNUZ",
     {5, 2, 16, FloatFormat::NegativeZeroIsNan}},
    {"f8E4M3FNUZ",
     "u1",
     "F8_E4M3FNUZ",
     {4, 3, 8, FloatFormat::NegativeZeroIsNan}},
    {"f8E4M3B11FNUZ", "u1", "", {4, 3, 11, FloatFormat::NegativeZeroIsNan}},
    {"f6E2M3FN", "", "", {2, 3, 1, FloatFormat::OnlyFinite}},
    {"f6E3M2FN", "", "", {3, 2, 3, FloatFormat::OnlyFinite}},
    {"f4E2M1FN", "", "", {2, 1, 1, FloatFormat::OnlyFinite}},
};

static const KnownType *findKnownType(std::string_view KnownType::*field,
                                      std::string_view text) {
  for (const KnownType &type : kKnownTypes)
    if (!text.empty() && type.*field == text)
      return &type;
  return nullptr;
}

static bool consumePrefix(std::string_view &text, std::string_view prefix) {
  if (text.substr(0, prefix.size()) != prefix)
    return false;
  text.remove_prefix(prefix.size());
  return true;
}

static void describeInteger(std::string_view name, ElementType &type) {
  constexpr unsigned kMaxBits = 1 << 24;
  if (name == "index")
    name = "i64";
  bool isUnsigned = consumePrefix(name, "ui");
  if (!isUnsigned && !consumePrefix(name, "si") && !consumePrefix(name, "i"))
    return;
  unsigned bits = 0;
  auto [end, code] = std::from_chars(name.begin(), name.end(), bits);
  if (code != std::errc() || end != name.end() || bits == 0 || bits > kMaxBits)
    return;
  type.bits = bits;
  type.kind = isUnsigned ? ElementType::Unsigned : ElementType::Signed;
  if (type.name == "i1")
    type.kind = ElementType::Boolean;
}

static void describeFloat(FloatFormat format, ElementType &type) {
  // A format that is all exponent has no sign.
  unsigned signBits = format.fractionBits > 0 ? 1 : 0;
  type.kind = ElementType::Float;
  type.format = format;
  type.bits = signBits + format.exponentBits + format.fractionBits +
              (format.storesLeadingBit ? 1 : 0);
}

static void describeType(ElementType &type) {
  const KnownType *known = findKnownType(&KnownType::name, type.name);
  if (known)
    type.numpy = known->numpy;

  std::string_view part = type.name;
  if (consumePrefix(part, "complex<") &&
      part.find_first_of("<>") + 1 == part.size()) {
    type.number = &ElementType::get(part.substr(0, part.size() - 1));
    type.kind = type.number->kind;
    type.bits = type.number->bits;
    type.format = type.number->format;
    type.bytes = 2 * type.number->bytes;
    return;
  }
  if (known && known->format.exponentBits > 0)
    describeFloat(known->format, type);
  else
    describeInteger(type.name, type);
  if (type.kind != ElementType::Unknown)
    type.bytes = sonde::debug_to_calls::getPaddedBytes(type.bits);
}

const ElementType &ElementType::get(std::string_view name) {
  // They are never destroyed, as a run is finished while its process exits.
  static auto *mutex = new std::recursive_mutex;
  static auto *types = new std::map<std::string, ElementType, std::less<>>;
  std::scoped_lock lock(*mutex);
  if (auto known = types->find(name); known != types->end())
    return known->second;
  ElementType &type = (*types)[std::string(name)];
  type.name = name;
  describeType(type);
  return type;
}

double ElementType::getLargest() const {
  int exponent = (1 << format.exponentBits) - 1 - format.bias;
  double last = std::ldexp(1, -static_cast<int>(format.fractionBits));
  if (format.encoding == FloatFormat::Ieee)
    --exponent;
  double significand =
      2 - (format.encoding == FloatFormat::AllOnesIsNan ? 2 * last : last);
  // With no fraction, the NaN takes the whole of the last exponent.
  return std::min(std::ldexp(std::max(significand, 0.5), exponent), DBL_MAX);
}

const ElementType *ElementType::fromNumpy(std::string_view name) {
  const KnownType *known = findKnownType(&KnownType::numpy, name);
  return known ? &get(known->name) : nullptr;
}

const ElementType *ElementType::fromSafetensors(std::string_view name) {
  const KnownType *known = findKnownType(&KnownType::safetensors, name);
  return known ? &get(known->name) : nullptr;
}
