//===- InputMaker.h - Makes inputs that find faults -------------*- C++ -*-===//

#ifndef SONDE_BISECT_JUDGE_INPUTMAKER_H
#define SONDE_BISECT_JUDGE_INPUTMAKER_H

#include "Bisect/Run/Interface.h"
#include "Record/Status.h"

namespace sonde::bisect {

/// The kinds of input, numbered from 0, repeat after this many with other
/// numbers.
inline constexpr unsigned kNumInputKinds = 12;

class InputMaker {
public:
  /// Of `given`, the arrays that have no type are to be made.
  InputMaker(const Interface &interface, std::vector<record::Array> given,
             int64_t seed)
      : interface(interface), given(std::move(given)), seed(seed) {}

  /// Fails if there is an argument for which no array can be made.
  record::Status check() const;
  /// Returns true if any array is to be made.
  bool varies() const;

  /// Returns the first `count` inputs. If that is every kind, those at the
  /// program's thresholds follow.
  std::vector<Input> makeAll(unsigned count) const;
  Input make(unsigned number) const;
  /// Returns inputs to try if the program is undefined on `make(number)`. They
  /// have other sizes, or integers that are valid indices and divisors.
  std::vector<Input> makeTamer(unsigned number) const;

private:
  struct Recipe;
  Input make(const Recipe &recipe) const;

  const Interface &interface;
  std::vector<record::Array> given;
  int64_t seed;
};

} // namespace sonde::bisect

#endif // SONDE_BISECT_JUDGE_INPUTMAKER_H
