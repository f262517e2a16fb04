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

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_PROBES_STATISTICS_H
