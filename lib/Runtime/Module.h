//===- Module.h - The probes of one plan ------------------------*- C++ -*-===//

#ifndef SONDE_RUNTIME_MODULE_H
#define SONDE_RUNTIME_MODULE_H

#include "Record/PlanReader.h"
#include "Runtime/Probe.h"
#include "Runtime/Settings.h"

#include <deque>

namespace sonde::runtime {

struct Module {
  explicit Module(record::Plan plan);

  /// Forgets the hits of an earlier run.
  void prepareForRun(const Settings &settings);

  std::deque<Probe> probes;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_MODULE_H
