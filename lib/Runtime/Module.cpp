//===- Module.cpp - The probes of one plan --------------------------------===//

#include "Runtime/Module.h"

using namespace sonde;
using namespace sonde::runtime;

void Probe::setLayouts(
    const std::vector<debug_to_calls::ValueLayout> &layouts) {
  size_t descriptor = 0;
  for (size_t value = 0; value < layouts.size(); ++value) {
    const debug_to_calls::ValueLayout &layout = layouts[value];
    scans::ElementReader read(record::ElementType::get(layout.elementType));
    values.push_back({layout, read, descriptor});
    if (!layout.hasData())
      continue;
    ++descriptor;
    if (value >= info.numResults && info.values[value].isWritten)
      writtenOperands.push_back(value);
  }
}

Module::Module(record::Plan plan) {
  std::vector<const plan::ProbeInfo *> infos;
  for (size_t index = 0; index < plan.probes.size(); ++index) {
    Probe &probe = probes.emplace_back(std::move(plan.probes[index]), index);
    if (!plan.layouts.empty())
      probe.setLayouts(plan.layouts[index]);
    infos.push_back(&probe.info);
  }
  for (auto [pre, post] : record::pairProbes(infos))
    probes[pre].partner = &probes[post];
}

void Module::prepareForRun(const Settings &settings) {
  for (Probe &probe : probes) {
    probe.isSelected = settings.selects(probe.info.name);
    probe.numHits = probe.nanoseconds = probe.ownNanoseconds = 0;
    probe.lastKept = {};
    probe.extent = {};
  }
}
