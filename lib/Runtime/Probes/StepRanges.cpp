//===- StepRanges.cpp - The range of each module in each step -------------===//

#include "Runtime/Probes/StepRanges.h"

#include <algorithm>

using namespace sonde;
using runtime::StepRangeProbe;

void StepRangeProbe::add(const plan::ProbeInfo &probe, uint64_t step,
                         const std::vector<record::Observation> &values) {
  if (!probe.isPost)
    return;
  if (step != current.step)
    flush();
  current.step = step;
  std::string path = probe.modulePath.value_or("");
  for (const record::Observation &seen : values) {
    if (!seen.summary || !seen.type->isFloat())
      continue;
    auto [entry, isNew] = positions.try_emplace(
        {path, probe.isBackward, seen.type}, current.modules.size());
    if (isNew)
      current.modules.push_back({path, probe.isBackward, seen.type});
    record::ModuleRange &range = current.modules[entry->second];
    range.hasNan |= seen.summary->nans > 0;
    range.hasInfinity |= seen.summary->infinities > 0;
    if (seen.summary->countFinite() > 0)
      range.largest =
          std::max({range.largest, -seen.summary->min, seen.summary->max});
  }
}

void StepRangeProbe::flush() {
  if (!current.modules.empty())
    writer.addStepRanges(current);
  current.modules.clear();
  positions.clear();
}
