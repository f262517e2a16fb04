//===- Settings.cpp - What a run is asked to record -----------------------===//

#include "Runtime/Settings.h"

#include <algorithm>
#include <charconv>
#include <fnmatch.h>
#include <sstream>

using namespace sonde;
using runtime::Settings;

static std::vector<std::string> splitAtCommas(const std::string &text) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream >> std::ws, part, ',');)
    parts.push_back(part);
  return parts;
}

static bool consumeNumber(std::string_view &text, uint64_t &number) {
  auto [end, code] =
      std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return code == std::errc();
}

static bool consume(std::string_view &text, char character) {
  bool isNext = !text.empty() && text[0] == character;
  text.remove_prefix(isNext);
  return isNext;
}

static bool parseBytes(std::string_view text, uint64_t &bytes) {
  if (!consumeNumber(text, bytes))
    return false;
  for (auto [suffix, shift] :
       {std::pair('K', 10), {'M', 20}, {'G', 30}, {'T', 40}})
    if (consume(text, suffix))
      return text.empty() &&
             !__builtin_mul_overflow(bytes, uint64_t(1) << shift, &bytes);
  return text.empty();
}

static bool parseRange(std::string_view text, Settings::Range &range) {
  if (!consumeNumber(text, range.first))
    return false;
  range = {range.first, range.first, 1};
  if (consume(text, '-') && !consumeNumber(text, range.last))
    range.last = UINT64_MAX;
  if (consume(text, '/') && !consumeNumber(text, range.step))
    return false;
  return text.empty() && range.first > 0 && range.first <= range.last &&
         range.step > 0;
}

/// Returns what the option takes, if that is not `value`.
static const char *parse(Settings &settings, std::string_view name,
                         const std::string &value) {
  if (name == "probes") {
    settings.builtins = splitAtCommas(value);
    for (const std::string &builtin : settings.builtins)
      if (builtin != "nan" && builtin != "stats" && builtin != "dump" &&
          builtin != "time")
        return "a list of nan, stats, dump and time";
  } else if (name == "select") {
    settings.selected = splitAtCommas(value);
  } else if (name == "max_hits") {
    if (std::string_view text = value;
        !consumeNumber(text, settings.maxHits) || !text.empty())
      return "a whole number";
  } else if (name == "dump_bytes") {
    if (!parseBytes(value, settings.dumpBytes))
      return "a number of bytes, such as 4096 or 500M";
  } else {
    settings.dumpHits.clear();
    for (const std::string &range : splitAtCommas(value))
      if (!parseRange(range, settings.dumpHits.emplace_back()))
        return "a list of hits, such as 1,5-9,100-/100";
  }
  return nullptr;
}

static constexpr std::string_view kNames[] = {"probes", "select", "max_hits",
                                              "dump_bytes", "dump_hits"};

static record::Status describe(const std::string &name, const char *expected,
                               const std::string &value) {
  if (!expected)
    return std::nullopt;
  return record::Error{name + " must be " + expected + ", but is '" + value +
                       "'"};
}

record::Status Settings::set(const std::string &name,
                             const std::string &value) {
  if (std::find(std::begin(kNames), std::end(kNames), name) == std::end(kNames))
    return record::Error{"there is no option '" + name + "'"};
  return describe(name, parse(*this, name, value), value);
}

record::Status
Settings::load(const std::map<std::string, std::string> &overrides) {
  for (std::string_view option : kNames) {
    std::string name(option), variable = "SONDE_" + name;
    std::transform(variable.begin(), variable.end(), variable.begin(),
                   ::toupper);
    record::Status status;
    if (auto given = overrides.find(name); given != overrides.end())
      status = set(name, given->second);
    else if (const char *value = std::getenv(variable.c_str()))
      status = describe(variable, parse(*this, name, value), value);
    if (status)
      return status;
  }
  return std::nullopt;
}

bool Settings::has(std::string_view builtin) const {
  return std::find(builtins.begin(), builtins.end(), builtin) != builtins.end();
}

bool Settings::selects(const std::string &probeName) const {
  return selected.empty() ||
         std::any_of(
             selected.begin(), selected.end(), [&](const std::string &pattern) {
               return fnmatch(pattern.c_str(), probeName.c_str(), 0) == 0;
             });
}

bool Settings::dumpsHit(uint64_t hit) const {
  return dumpHits.empty() ||
         std::any_of(dumpHits.begin(), dumpHits.end(), [&](const Range &range) {
           return hit >= range.first && hit <= range.last &&
                  (hit - range.first) % range.step == 0;
         });
}
