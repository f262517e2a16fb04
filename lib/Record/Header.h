//===- Header.h - Statistics as a probe's header ----------------*- C++ -*-===//

#ifndef SONDE_RECORD_HEADER_H
#define SONDE_RECORD_HEADER_H

#include "Record/Run.h"

namespace sonde::record {

/// Returns a header with one line for each of the probe's subjects.
std::string describeStatistics(const plan::ProbeInfo &probe,
                               const std::vector<Observation> &observations);

} // namespace sonde::record

#endif // SONDE_RECORD_HEADER_H
