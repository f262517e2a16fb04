//===- Run.cpp - What a run records ---------------------------------------===//

#include "Record/Run.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <unordered_map>

using namespace sonde;
using namespace sonde::record;

void Extent::add(const Summary &summary) {
  sawNan |= summary.nans > 0;
  if (summary.countFinite() > 0)
    add(summary.min, summary.max);
}

void Extent::add(double min, double max) {
  auto [low, high] = range.value_or(std::pair(min, max));
  range = {std::min(low, min), std::max(high, max)};
}

std::vector<std::pair<size_t, size_t>>
sonde::record::pairProbes(const std::vector<const plan::ProbeInfo *> &probes) {
  std::vector<std::pair<size_t, size_t>> pairs;
  std::unordered_map<std::string, size_t> awaited;
  for (size_t index = 0; index < probes.size(); ++index) {
    const plan::ProbeInfo &probe = *probes[index];
    std::string name = probe.name;
    if (!probe.isPost) {
      if (size_t phase = name.find("_pre_"); phase != std::string::npos)
        awaited[name.replace(phase, 5, "_post_")] = index;
    } else if (auto pre = awaited.find(name); pre != awaited.end()) {
      pairs.emplace_back(pre->second, index);
    } else if (index > 0 && !probes[index - 1]->isPost &&
               probes[index - 1]->op == probe.op) {
      pairs.emplace_back(index - 1, index);
    }
  }
  return pairs;
}

std::string sonde::record::formatHash(uint64_t hash) {
  char text[17];
  std::snprintf(text, sizeof text, "%016" PRIx64, hash);
  return text;
}
