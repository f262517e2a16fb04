//===- Tolerance.h - How far two values may be apart ------------*- C++ -*-===//

#ifndef SONDE_VERDICT_DIFF_TOLERANCE_H
#define SONDE_VERDICT_DIFF_TOLERANCE_H

#include "Record/ElementType.h"
#include "Record/Status.h"
#include "Support/Glob.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace sonde::diff {

/// A relative error above this leaves no digit.
inline constexpr double kNoDigits = 0.25;

/// Returns the root mean square of the relative error that rounding to `type`
/// leaves, which is zero for integers and for null.
double getRounding(const record::ElementType *type);

/// Returns the error that is allowed where nothing says how a value was
/// computed. Half of the type's digits have to be right.
double getHalfPrecision(const record::ElementType *type);

/// An element `b` agrees with `a` if `|a - b| <= absolute + relative * |a|`.
struct Tolerance {
  /// Returns the tolerance of an element, for an overall error of `allowed`.
  static Tolerance derive(double allowed) { return {allowed, allowed}; }

  double getAbsolute(double scale) const {
    return isScaled ? absolute * scale : absolute;
  }

  double relative = 0, absolute = 0;
  /// Whether `absolute` counts in the value's typical magnitude.
  bool isScaled = true;
  /// Whether the user has chosen it. Then every element is held to it.
  bool isChosen = false;
};

/// What the user has chosen in place of the defaults.
class ToleranceRules {
public:
  /// Each of `rules` is `PATTERN=RTOL` or `PATTERN=RTOL,ATOL`.
  record::Status parse(std::optional<double> relative,
                       std::optional<double> absolute,
                       llvm::ArrayRef<std::string> rules);

  /// The last rule that matches one of `names` holds.
  Tolerance apply(Tolerance tolerance, llvm::ArrayRef<llvm::StringRef> names);

  /// Fails if a pattern has matched nothing.
  record::Status checkAllUsed() const;

private:
  struct Rule {
    std::string text;
    std::optional<Glob> pattern;
    std::optional<double> relative, absolute;
    bool isUsed;
  };
  std::vector<Rule> rules;
};

} // namespace sonde::diff

#endif // SONDE_VERDICT_DIFF_TOLERANCE_H
