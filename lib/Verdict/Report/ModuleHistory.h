//===- ModuleHistory.h - Ranges over the steps of a run ---------*- C++ -*-===//

#ifndef SONDE_VERDICT_REPORT_MODULEHISTORY_H
#define SONDE_VERDICT_REPORT_MODULEHISTORY_H

#include "Record/RunReader.h"

#include <map>

namespace sonde::report {

/// A long run has several steps in each point, so its size is bounded.
struct ModuleHistory {
  struct Point {
    void add(const Point &other);

    double largest = 0;
    bool hasNan = false, hasInfinity = false;
  };
  /// A module's path, whether it is of the backward pass, and a type's name.
  using Key = std::tuple<std::string, bool, std::string>;
  /// By the first of the steps that each point stands for.
  using Points = std::map<uint64_t, Point>;

  record::Status read(const std::filesystem::path &folder);

  /// In the order in which they first ran.
  std::vector<std::pair<Key, Points>> series;
};

} // namespace sonde::report

#endif // SONDE_VERDICT_REPORT_MODULEHISTORY_H
