//===- Probing.h - Names the op at which two stages part --------*- C++ -*-===//

#ifndef SONDE_BISECT_PROBING_H
#define SONDE_BISECT_PROBING_H

#include "Bisect/Bisection.h"
#include "Bisect/Reduce/Sample.h"

namespace sonde::bisect {

struct Probing {
  /// Looks at the sample if there is one, as it is the smaller.
  void run(const Workbench &bench, const Bisection &bisection,
           const Interface &interface, const Sample *sample);

  std::optional<Divergence> divergence;
  /// With probes in the program when the pass runs, its results are right.
  bool vanishes = false;
  /// Why there is no divergence.
  std::string failure;
};

} // namespace sonde::bisect

#endif // SONDE_BISECT_PROBING_H
