//===- MadeInputs.h - Inputs that come from no file -------------*- C++ -*-===//

#ifndef SONDE_EXECUTION_MADEINPUTS_H
#define SONDE_EXECUTION_MADEINPUTS_H

#include "Execution/Entry.h"

namespace sonde {

/// Returns an array full of the number that `text` spells, or nothing if it
/// spells none of the argument's type. The argument's shape has to be static.
std::optional<record::Array> makeConstant(const Port &argument,
                                          llvm::StringRef text);

/// Floats are normal, with deviation `scale`, and integers are below `scale`.
/// The values depend only on the seed and on the argument's position and type,
/// as its name does not outlive printing.
record::Array makeRandom(const Port &argument, size_t position,
                         std::optional<double> scale, int64_t seed);

} // namespace sonde

#endif // SONDE_EXECUTION_MADEINPUTS_H
