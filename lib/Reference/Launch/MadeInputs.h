//===- MadeInputs.h - Inputs that come from no file -------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_LAUNCH_MADEINPUTS_H
#define SONDE_REFERENCE_LAUNCH_MADEINPUTS_H

#include "Reference/Launch/Signature.h"

namespace sonde::launch {

std::optional<double> parseReal(const std::string &text);
/// Takes `true` and `false` too, in any case.
std::optional<int64_t> parseInteger(const std::string &text);

/// Returns an array full of the number that `text` spells, or nothing if it
/// spells none of the argument's type. The argument's shape has to be static.
std::optional<record::Array> makeConstant(const Port &argument,
                                          const std::string &text);

/// Floats are normal, with deviation `scale`, and integers are below `scale`.
/// The values depend only on the seed and on the argument's position and type,
/// as its name does not outlive printing.
/// Returns nothing if the type cannot hold them.
std::optional<record::Array> makeRandom(const Port &argument, size_t position,
                                        std::optional<double> scale,
                                        int64_t seed);

} // namespace sonde::launch

#endif // SONDE_REFERENCE_LAUNCH_MADEINPUTS_H
