//===- Statistics.h - The `stats` probe -------------------------*- C++ -*-===//

#ifndef SONDE_RUNTIME_PROBES_STATISTICS_H
#define SONDE_RUNTIME_PROBES_STATISTICS_H

#include "Record/Array.h"
#include "Record/Run.h"
#include "Runtime/Elements.h"

namespace sonde::runtime {

record::Statistics computeStatistics(const record::ArrayView &array,
                                     const ElementReader &reader);

/// Returns the hash that the statistics have.
uint64_t computeHash(const record::ArrayView &array);

/// Returns a header with one line for each of the probe's subjects.
std::string
describeStatistics(const record::ProbeInfo &probe,
                   const std::vector<record::Observation> &observations);

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_PROBES_STATISTICS_H
