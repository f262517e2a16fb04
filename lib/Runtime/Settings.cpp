//===- Settings.cpp - What a run is asked to record -----------------------===//

#include "Runtime/Settings.h"

#include <algorithm>
#include <charconv>

using namespace sonde;
using runtime::Settings;

/// Leaves out the spaces around each part, and empty parts.
static std::vector<std::string> splitAtCommas(const std::string &text) {
  std::vector<std::string> parts;
  for (const std::string &part : Glob::splitList(text)) {
    size_t first = part.find_first_not_of(" \t");
    if (first != std::string::npos)
      parts.push_back(
          part.substr(first, part.find_last_not_of(" \t") + 1 - first));
  }
  return parts;
}

static bool parseNumber(std::string_view text, uint64_t &number) {
  auto [end, code] = std::from_chars(text.begin(), text.end(), number);
  return code == std::errc() && end == text.end();
}

static bool parseBuiltins(const std::string &text, Settings &settings) {
  settings.builtins = splitAtCommas(text);
  for (const std::string &name : settings.builtins)
    if (name != "nan" && name != "stats" && name != "dump" && name != "time")
      return false;
  return true;
}

static bool parseSelection(const std::string &text, Settings &settings) {
  settings.selected.clear();
  for (const std::string &part : splitAtCommas(text)) {
    std::optional<Glob> pattern = Glob::parse(part);
    if (!pattern)
      return false;
    settings.selected.push_back(std::move(*pattern));
  }
  return true;
}

static bool parseMaxHits(const std::string &text, Settings &settings) {
  return parseNumber(text, settings.maxHits);
}

static bool parseDumpBytes(const std::string &text, Settings &settings) {
  constexpr std::string_view kUnits = "KMGT";
  size_t unit = text.empty() ? std::string::npos : kUnits.find(text.back());
  if (unit == std::string::npos)
    return parseNumber(text, settings.dumpBytes);
  uint64_t count = 0, factor = uint64_t(1) << (10 * (unit + 1));
  if (!parseNumber(text.substr(0, text.size() - 1), count) ||
      count > UINT64_MAX / factor)
    return false;
  settings.dumpBytes = count * factor;
  return true;
}

/// Takes `FIRST[-[LAST]][/STEP]`.
static bool parseRange(std::string_view text, Settings::Range &range) {
  range = {0, UINT64_MAX, 1};
  if (size_t slash = text.find('/'); slash != std::string_view::npos) {
    if (!parseNumber(text.substr(slash + 1), range.step))
      return false;
    text = text.substr(0, slash);
  }
  size_t dash = text.find('-');
  if (!parseNumber(text.substr(0, dash), range.first))
    return false;
  if (dash == std::string_view::npos)
    range.last = range.first;
  else if (dash + 1 < text.size() &&
           !parseNumber(text.substr(dash + 1), range.last))
    return false;
  return range.first > 0 && range.first <= range.last && range.step > 0;
}

static bool parseDumpHits(const std::string &text, Settings &settings) {
  settings.dumpHits.clear();
  for (const std::string &range : splitAtCommas(text))
    if (!parseRange(range, settings.dumpHits.emplace_back()))
      return false;
  return true;
}

namespace {
struct Option {
  /// `source` is the name that the user has given the value under.
  record::Status apply(const std::string &source, const std::string &value,
                       Settings &settings) const {
    if (parse(value, settings))
      return record::Status::success();
    return record::Error{source + " must be " + expected + ", but is '" +
                         value + "'"};
  }

  const char *name, *variable, *expected;
  bool (*parse)(const std::string &, Settings &);
};
} // namespace

static constexpr Option kOptions[] = {
    {"probes", "SONDE_PROBES", "a list of nan, stats, dump and time",
     parseBuiltins},
    {"select", "SONDE_SELECT", "a list of patterns, such as *matmul*",
     parseSelection},
    {"max_hits", "SONDE_MAX_HITS", "a whole number", parseMaxHits},
    {"dump_bytes", "SONDE_DUMP_BYTES",
     "a number of bytes, such as 4096 or 500M", parseDumpBytes},
    {"dump_hits", "SONDE_DUMP_HITS", "a list of hits, such as 1,5-9,100-/100",
     parseDumpHits},
};

record::Status Settings::set(const std::string &name,
                             const std::string &value) {
  for (const Option &option : kOptions)
    if (name == option.name)
      return option.apply(name, value, *this);
  return record::Error{"there is no option '" + name + "'"};
}

record::Status
Settings::load(const std::map<std::string, std::string> &overrides) {
  for (const Option &option : kOptions) {
    if (auto given = overrides.find(option.name); given != overrides.end())
      SONDE_RETURN_IF_FAILED(option.apply(option.name, given->second, *this));
    else if (const char *value = std::getenv(option.variable))
      SONDE_RETURN_IF_FAILED(option.apply(option.variable, value, *this));
  }
  return record::Status::success();
}

bool Settings::has(std::string_view builtin) const {
  return std::find(builtins.begin(), builtins.end(), builtin) != builtins.end();
}

bool Settings::selects(const std::string &probeName) const {
  return selected.empty() || matchesAny(selected, probeName);
}

bool Settings::dumpsHit(uint64_t hit) const {
  return dumpHits.empty() ||
         std::any_of(dumpHits.begin(), dumpHits.end(), [&](const Range &range) {
           return hit >= range.first && hit <= range.last &&
                  (hit - range.first) % range.step == 0;
         });
}
