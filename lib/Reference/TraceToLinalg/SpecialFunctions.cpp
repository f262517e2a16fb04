//===- SpecialFunctions.cpp - Functions that the math dialect lacks -------===//

#include "Reference/TraceToLinalg/SpecialFunctions.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using llvm::numbers::pi;
using llvm::numbers::sqrt2;
using llvm::numbers::sqrtpi;

namespace sonde::trace_to_linalg {

/// The Bernoulli numbers B2, B4 and so on, which the asymptotic series share.
static constexpr double kBernoulli[] = {
    1. / 6, -1. / 30, 1. / 42, -1. / 30, 5. / 66, -691. / 2730, 7. / 6};
/// From this argument on, those series reach the precision of f64.
static constexpr int kShift = 12;

/// Returns the sum over k of B2k * x^(2k - 2) / divisor(2k).
static Scalar sumBernoulli(Scalar x, function_ref<double(double)> divisor) {
  Scalar sum = x.like(0);
  for (size_t k = std::size(kBernoulli); k > 0; --k)
    sum = sum * x * x + kBernoulli[k - 1] / divisor(2.0 * k);
  return sum;
}

static Scalar isInteger(Scalar x) { return eq(x, floor(x)); }

/// Returns pi times the distance to the nearest integer, which loses no bits.
static Scalar getAngle(Scalar x) {
  return pi * (x - x.apply<math::RoundEvenOp>());
}

Scalar digamma(Scalar x) {
  x = x.toDouble();
  Scalar z = select(x < 0, 1 - x, x), result = x.like(0);
  for (int step = 0; step < kShift; ++step)
    result = result - 1 / (z + step);
  z = z + kShift;
  result = result + log(z) - 0.5 / z -
           sumBernoulli(1 / z, [](double n) { return n; }) / (z * z);
  result =
      select(x < 0, result - pi / getAngle(x).apply<math::TanOp>(), result);
  return select(eq(x, 0), -1 / x, select((x < 0) & isInteger(x), NAN, result));
}

Scalar logGamma(Scalar x) {
  x = x.toDouble();
  Scalar z = select(x < 0, 1 - x, x), product = x.like(1);
  Scalar isSmall = z < kShift;
  for (int step = 0; step < kShift; ++step)
    product = product * (z + step);
  z = select(isSmall, z + kShift, z);
  Scalar result =
      (z - 0.5) * log(z) - z + std::log(2 * pi) / 2 +
      sumBernoulli(1 / z, [](double n) { return n * (n - 1); }) / z -
      select(isSmall, log(product), 0);
  result = select(
      x < 0, log(pi / abs(getAngle(x).apply<math::SinOp>())) - result, result);
  result = select(eq(x, 1) | eq(x, 2), 0, result);
  return select(eq(abs(x), INFINITY), INFINITY, result);
}

/// Solves erf(x) = y for |y| <= 1. `tail` is 1 - |y|, which the caller may know
/// more exactly.
static Scalar solveErf(Scalar y, Scalar tail) {
  Scalar isCentral = abs(y) < 0.5;
  // Abramowitz and Stegun's formula 26.2.22 is within 0.003 in the tail.
  Scalar t = sqrt(-2 * (log(tail) - llvm::numbers::ln2));
  Scalar x =
      select(isCentral, abs(y) * (sqrtpi / 2),
             (t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t))) /
                 sqrt2);
  // Each of Halley's steps triples the digits.
  for (int step = 0; step < 4; ++step) {
    Scalar excess = select(isCentral, x.apply<math::ErfOp>() - abs(y),
                           tail - x.apply<math::ErfcOp>());
    x = x - excess / (2 / sqrtpi * exp(-x * x) + x * excess);
  }
  return select(eq(tail, 0), INFINITY, x).apply<math::CopySignOp>(y);
}

Scalar inverseErf(Scalar x) {
  return solveErf(x.toDouble(), 1 - abs(x.toDouble()));
}

Scalar inverseErfc(Scalar x) {
  x = x.toDouble();
  return solveErf(1 - x, min(x, 2 - x));
}

Scalar inverseNormalCdf(Scalar p) {
  return 0 - sqrt2 * inverseErfc(2 * p.toDouble());
}

Scalar hurwitzZeta(Scalar s, Scalar q) {
  s = s.toDouble();
  q = q.toDouble();
  auto power = [&](Scalar base) { return base.apply<math::PowFOp>(-s); };
  // Sum the first terms, and the rest by the Euler-Maclaurin formula.
  Scalar count = select((q < 0) & ~isInteger(q), floor(-q), 0) + 2 * kShift;
  Scalar sum =
      repeat(count.toIndex(), s.like(0), [&](Scalar k, ArrayRef<Scalar> state) {
        return Scalars{state[0] + power(q + k.toDouble())};
      })[0];
  Scalar next = q + count, term = power(next) * s / (2 * next);
  Scalar rest = power(next) * (next / (s - 1) + 0.5);
  double n = 2;
  for (double bernoulli : kBernoulli) {
    rest = rest + bernoulli * term;
    term = term * (s + (n - 1)) * (s + n) / ((n + 1) * (n + 2) * next * next);
    n += 2;
  }
  // PyTorch stops once the terms no longer count. If all are 0 it goes on, and
  // multiplies 0 by the 23rd power of `s`, which can overflow.
  Scalar hasConverged = abs(power(next)) < abs(sum) * 0x1p-53;
  Scalar result = select(hasConverged, sum,
                         sum + rest + 0 * s.apply<math::PowFOp>(s.like(23)));
  result = select((q < 0) & ~isInteger(s), NAN, result);
  result = select((q <= 0) & isInteger(q), INFINITY, result);
  return select(eq(s, 1), INFINITY, select(s < 1, NAN, result));
}

static Scalar trigamma(Scalar x) {
  // PyTorch rounds this angle, so that only 0 is a pole.
  Scalar sine = (pi * x).apply<math::SinOp>().toDouble();
  x = x.toDouble();
  Scalar z = select(x < 0.5, 1 - x, x);
  Scalar series = select(eq(z, INFINITY), 0, hurwitzZeta(z.like(2), z));
  return select(x < 0.5, pi * pi / (sine * sine) - series, series);
}

Scalar polygamma(int64_t order, Scalar x) {
  if (order < 2)
    return order == 0 ? digamma(x) : trigamma(x);
  double next = static_cast<double>(order) + 1;
  double factor = order % 2 == 1 ? std::tgamma(next) : -std::tgamma(next);
  return factor * hurwitzZeta(x.like(next), x).to(x.getType());
}

static Scalar getBits(Scalar x) {
  return x.bitcast(
      x.getBuilder().getIntegerType(x.getType().getIntOrFloatBitWidth()));
}

Scalar nextAfter(Scalar from, Scalar toward) {
  Scalar bits = getBits(from);
  Scalar grows = eq(toward > from, from > 0);
  Scalar next = select(grows, bits + 1, bits - 1).bitcast(from.getType());
  Scalar least = bits.like(1).bitcast(from.getType());
  next = select(eq(from, 0), select(toward < 0, -least, least), next);
  return select(isNan(from) | isNan(toward), NAN,
                select(eq(from, toward), toward, next));
}

Scalars splitExponent(Scalar x) {
  x = x.toDouble();
  // Scaling makes a subnormal number normal.
  Scalar isTiny = abs(x) < 1;
  Scalar bits = getBits(select(isTiny, x * 0x1p64, x));
  constexpr int64_t kMantissaBits = 52, kExponentMask = 0x7ff, kHalf = 1022;
  Scalar exponent = ((bits >> kMantissaBits) & kExponentMask) - kHalf -
                    select(isTiny, bits.like(64), 0);
  Scalar mantissa = (bits & bits.likeInt(~(kExponentMask << kMantissaBits))) |
                    bits.likeInt(kHalf << kMantissaBits);
  Scalar isOrdinary = ne(x, 0) & (abs(x) < INFINITY);
  return {select(isOrdinary, mantissa.bitcast(x.getType()), x),
          select(isOrdinary, exponent, 0)};
}

} // namespace sonde::trace_to_linalg
