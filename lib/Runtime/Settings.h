//===- Settings.h - What a run is asked to record ---------------*- C++ -*-===//

#ifndef SONDE_RUNTIME_SETTINGS_H
#define SONDE_RUNTIME_SETTINGS_H

#include "Record/Status.h"
#include "Support/Glob.h"

#include <cstdint>
#include <map>
#include <vector>

namespace sonde::runtime {

struct Settings {
  /// Fails if there is no such option, or it does not take `value`.
  record::Status set(const std::string &name, const std::string &value);

  /// Sets each option from `overrides`, or else from its `SONDE_` variable.
  record::Status load(const std::map<std::string, std::string> &overrides);

  bool has(std::string_view builtin) const;
  bool selects(const std::string &probeName) const;
  bool dumpsHit(uint64_t hit) const;

  std::vector<std::string> builtins;
  std::vector<Glob> selected;
  /// How many hits of each probe are stored, besides its last.
  uint64_t maxHits = 100;
  uint64_t dumpBytes = uint64_t(1) << 30;

  struct Range {
    uint64_t first, last, step;
  };
  std::vector<Range> dumpHits;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_SETTINGS_H
