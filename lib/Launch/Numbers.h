//===- Numbers.h - The bits of an element -----------------------*- C++ -*-===//

#ifndef SONDE_LAUNCH_NUMBERS_H
#define SONDE_LAUNCH_NUMBERS_H

#include "Record/Array.h"

namespace sonde::launch {

/// Returns the type of one number of an element: a complex one is two.
record::ElementType getNumberType(const record::ElementType &element);

/// Returns true if `value` is finite, but would become infinite or NaN.
bool overflows(const record::ElementType &number, double value);

/// Rounds to the nearest float, or else towards zero.
uint64_t encode(const record::ElementType &number, double value);

} // namespace sonde::launch

#endif // SONDE_LAUNCH_NUMBERS_H
