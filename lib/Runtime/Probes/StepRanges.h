//===- StepRanges.h - The range of each module in each step -----*- C++ -*-===//

#ifndef SONDE_RUNTIME_PROBES_STEPRANGES_H
#define SONDE_RUNTIME_PROBES_STEPRANGES_H

#include "Record/RunWriter.h"

#include <map>

namespace sonde::runtime {

/// It is not thread-safe.
class StepRangeProbe {
public:
  explicit StepRangeProbe(record::RunWriter &writer) : writer(writer) {}

  void add(const plan::ProbeInfo &probe, uint64_t step,
           const std::vector<record::Observation> &values);
  /// Writes what has been added.
  void flush();

private:
  record::RunWriter &writer;
  record::StepRanges current;
  std::map<std::tuple<std::string, bool, const record::ElementType *>, size_t>
      positions;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_PROBES_STEPRANGES_H
