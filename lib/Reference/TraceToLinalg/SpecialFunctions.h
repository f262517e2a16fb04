//===- SpecialFunctions.h - What the math dialect lacks ---------*- C++ -*-===//
//
// They are built from its ops, so that they run wherever those do. Each takes
// any float type, and all but `nextAfter` compute in f64.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_REFERENCE_TRACETOLINALG_SPECIALFUNCTIONS_H
#define SONDE_REFERENCE_TRACETOLINALG_SPECIALFUNCTIONS_H

#include "Reference/TraceToLinalg/Scalar.h"

namespace sonde::trace_to_linalg {

Scalar digamma(Scalar x);
Scalar logGamma(Scalar x);
Scalar inverseErf(Scalar x);
Scalar inverseErfc(Scalar x);
Scalar inverseNormalCdf(Scalar p);
Scalar polygamma(int64_t order, Scalar x);
Scalar hurwitzZeta(Scalar s, Scalar q);

Scalar nextAfter(Scalar from, Scalar toward);
/// Returns the mantissa, of magnitude in [0.5, 1), and the exponent.
Scalars splitExponent(Scalar x);

} // namespace sonde::trace_to_linalg

#endif // SONDE_REFERENCE_TRACETOLINALG_SPECIALFUNCTIONS_H
