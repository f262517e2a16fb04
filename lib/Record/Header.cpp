//===- Header.cpp - Statistics as a probe's header ------------------------===//

#include "Record/Header.h"
#include "Record/Array.h"
#include "Record/RunFolder.h"

#include <iomanip>
#include <sstream>

using namespace sonde::record;

static void print(std::ostream &os, const Observation &seen) {
  os << describeShape(seen.dtype, seen.shape);
  const Statistics &statistics = *seen.statistics;
  // An integer keeps its digits.
  os.precision(holdsFloats(seen.dtype) ? 6 : 15);
  if (statistics.elements == 1 && statistics.countFinite() == 1 &&
      !isComplex(seen.dtype)) {
    os << " = " << statistics.min;
    return;
  }
  if (statistics.countFinite() > 0)
    os << (isComplex(seen.dtype) ? " magnitudes" : "") << " min "
       << statistics.min << ", max " << statistics.max << std::setprecision(6)
       << ", mean " << statistics.mean << ", std " << statistics.deviation
       << ',';
  os << " nan " << statistics.nans << ", inf " << statistics.infinities
     << ", zero " << statistics.zeros
     << (statistics.isChecksum ? ", checksum " : ", hash ")
     << formatHash(statistics.hash);
}

std::string sonde::record::describeStatistics(
    const ProbeInfo &probe, const std::vector<Observation> &observations) {
  std::ostringstream os;
  for (const Observation &seen : observations) {
    if (os.tellp() > 0)
      os << '\n';
    if (const std::string &name = probe.values[seen.value].variable;
        !name.empty())
      os << name << ": ";
    print(os, seen);
  }
  return observations.empty() ? "no data" : os.str();
}
