//===- Numbers.h - The bits of an element -----------------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_LAUNCH_NUMBERS_H
#define SONDE_REFERENCE_LAUNCH_NUMBERS_H

#include "Record/Array.h"

namespace sonde::launch {

/// Returns true if `value` is finite, but would become infinite or NaN.
bool overflows(const record::ElementType &number, double value);

/// Rounds to the nearest float, or else towards zero.
uint64_t encode(const record::ElementType &number, double value);

} // namespace sonde::launch

#endif // SONDE_REFERENCE_LAUNCH_NUMBERS_H
