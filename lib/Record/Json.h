//===- Json.h - JSON whose integers are checked -----------------*- C++ -*-===//

#ifndef SONDE_RECORD_JSON_H
#define SONDE_RECORD_JSON_H

#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

namespace sonde::record {

template <typename T, typename = void>
struct JsonSerializer : nlohmann::adl_serializer<T> {};

/// The library would cast any number, whether it fits or not.
template <typename T>
struct JsonSerializer<
    T, std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool>>>
    : nlohmann::adl_serializer<T> {
  template <typename Json>
  // NOLINTNEXTLINE(readability-identifier-naming): the library calls it.
  static void from_json(const Json &json, T &value) {
    using Limits = std::numeric_limits<T>;
    bool fits = false;
    if (json.is_number_unsigned()) {
      fits = json.template get_ref<const uint64_t &>() <=
             static_cast<uint64_t>(Limits::max());
    } else if (json.is_number()) {
      auto real = json.template get<double>();
      fits = real == std::trunc(real) && real >= Limits::min() &&
             real < std::ldexp(1.0, Limits::digits);
    }
    if (json.is_number() && !fits)
      throw Json::out_of_range::create(
          406, json.dump() + " is not an integer in its field's range", &json);
    nlohmann::adl_serializer<T>::from_json(json, value);
  }
};

using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector,
                                  std::string, bool, int64_t, uint64_t, double,
                                  std::allocator, JsonSerializer>;

/// Leaves out the library's own number for the error, which comes first.
inline const char *describe(const Json::exception &error) {
  return std::strchr(error.what(), ']') + 2;
}

} // namespace sonde::record

#endif // SONDE_RECORD_JSON_H
