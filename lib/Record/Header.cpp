//===- Header.cpp - Statistics as a probe's header ------------------------===//

#include "Record/Header.h"
#include "Record/Array.h"
#include "Record/RunFolder.h"

#include <iomanip>
#include <sstream>

using namespace sonde;
using namespace sonde::record;

static void print(std::ostream &os, const Observation &seen) {
  os << describeShape(seen.type->name, seen.shape);
  const Summary &summary = *seen.summary;
  // An integer keeps its digits.
  os.precision(seen.type->isFloat() ? 6 : 15);
  if (summary.elements == 1 && summary.countFinite() == 1 &&
      !seen.type->isComplex()) {
    os << " = " << summary.min;
    return;
  }
  if (summary.countFinite() > 0)
    os << (seen.type->isComplex() ? " magnitudes" : "") << " min "
       << summary.min << ", max " << summary.max << std::setprecision(6)
       << ", mean " << summary.mean << ", std " << summary.deviation << ',';
  os << " nan " << summary.nans << ", inf " << summary.infinities << ", zero "
     << summary.zeros;
  if (summary.hashKind != Summary::NoHash)
    os << (summary.hashKind == Summary::Checksum ? ", checksum " : ", hash ")
       << formatHash(summary.hash);
}

std::string sonde::record::describeStatistics(
    const plan::ProbeInfo &probe,
    const std::vector<Observation> &observations) {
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
