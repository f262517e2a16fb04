//===- Reducer.h - Cuts a program down to its fault -------------*- C++ -*-===//

#ifndef SONDE_BISECT_REDUCE_REDUCER_H
#define SONDE_BISECT_REDUCE_REDUCER_H

#include "Bisect/Bisection.h"
#include "Bisect/Reduce/Sample.h"

#include <chrono>

namespace sonde::bisect {

/// Returns the last stage before the change that has a `func.func` with no
/// branches, or else the first, if the passes from there repeat the change.
std::optional<Sample> takeSample(const Workbench &bench,
                                 const Bisection &bisection,
                                 const Interface &interface);

/// Makes `sample` smaller until no edit does, or the time is up. Returns false
/// in the second case.
bool reduce(const Workbench &bench, Sample &sample,
            std::chrono::steady_clock::time_point deadline);

/// Applies the passes that are right to the sample for good, if it can then
/// still be edited.
bool advance(const Workbench &bench, Sample &sample);

/// Gives the sample the made-up input of that number, if that shows the fault.
bool changeInput(const Workbench &bench, Sample &sample, unsigned number);

/// Returns the ops of a sample, less functions, terminators and scaffolding.
std::vector<NamedOp> listOps(const Sample &sample);

} // namespace sonde::bisect

#endif // SONDE_BISECT_REDUCE_REDUCER_H
