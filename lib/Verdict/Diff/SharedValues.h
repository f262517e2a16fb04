//===- SharedValues.h - What an op read and gave in both runs ---*- C++ -*-===//

#ifndef SONDE_VERDICT_DIFF_SHAREDVALUES_H
#define SONDE_VERDICT_DIFF_SHAREDVALUES_H

#include "Verdict/Diff/Diff.h"
#include "Verdict/Diff/Recompute.h"

namespace sonde::diff {

/// Returns the op that run `side` has in a pair, with its values in both runs.
/// They are read from `dumps`. Returns nothing if a value is missing, or if the
/// other run's result also depends on another value that differs.
std::optional<Recomputation> gatherValues(Diff &diff, const Pair &pair,
                                          unsigned side,
                                          std::deque<Dump> &dumps);

} // namespace sonde::diff

#endif // SONDE_VERDICT_DIFF_SHAREDVALUES_H
