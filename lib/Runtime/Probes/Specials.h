//===- Specials.h - Finds NaNs and infinities in a hit's values -*- C++ -*-===//

#ifndef SONDE_RUNTIME_PROBES_SPECIALS_H
#define SONDE_RUNTIME_PROBES_SPECIALS_H

#include "Runtime/Probe.h"

#include <functional>

namespace sonde::runtime {

using Special = bool Specials::*;

Specials findSpecials(const SondeHit &hit, size_t value);

/// Counts the NaNs, or else the infinities of both signs.
int64_t countSpecials(const SondeHit &hit, size_t value, Special special);

/// Calls `accept` on the place of each element that is `special`, until it
/// returns true. Returns that place, with no count.
std::optional<record::Site>
locate(const SondeHit &hit, size_t value, Special special,
       const std::function<bool(const record::Site &)> &accept = nullptr);

/// Returns true if the op has written over an operand that it read.
bool isOverwritten(const SondeHit &hit, size_t operand);

/// Returns false if an op that no one watches may have computed the operand.
bool mayBeInput(const SondeHit &hit, size_t operand);

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_PROBES_SPECIALS_H
