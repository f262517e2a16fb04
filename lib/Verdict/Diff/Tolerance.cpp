//===- Tolerance.cpp - How far two values may be apart --------------------===//

#include "Verdict/Diff/Tolerance.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

double diff::getRounding(const record::ElementType *type) {
  if (!type || !type->isFloat())
    return 0;
  return std::ldexp(1, -static_cast<int>(type->format.fractionBits) - 2);
}

double diff::getHalfPrecision(const record::ElementType *type) {
  return std::sqrt(getRounding(type) / 2);
}

static bool isValid(std::optional<double> bound) {
  return !bound || (*bound >= 0 && std::isfinite(*bound));
}

record::Status ToleranceRules::parse(std::optional<double> relative,
                                     std::optional<double> absolute,
                                     ArrayRef<std::string> texts) {
  if (!isValid(relative) || !isValid(absolute))
    return record::Error{"a tolerance has to be finite, and not negative"};
  rules = {{"", std::nullopt, relative, absolute, /*isUsed=*/true}};
  for (StringRef text : texts) {
    auto [pattern, bounds] = text.rsplit('=');
    auto [first, second] = bounds.split(',');
    Rule rule{pattern.str(), Glob::parse(pattern), {}, {}, false};
    if (!rule.pattern || first.getAsDouble(rule.relative.emplace()) ||
        (bounds.contains(',') && second.getAsDouble(rule.absolute.emplace())) ||
        !isValid(rule.relative) || !isValid(rule.absolute))
      return record::Error{
          "expected PATTERN=RTOL or PATTERN=RTOL,ATOL, but got '" + text.str() +
          "'"};
    rules.push_back(std::move(rule));
  }
  return record::Status::success();
}

Tolerance ToleranceRules::apply(Tolerance tolerance,
                                ArrayRef<StringRef> names) {
  for (Rule &rule : rules) {
    if (rule.pattern && none_of(names, [&](StringRef name) {
          return rule.pattern->matches(name);
        }))
      continue;
    rule.isUsed = true;
    tolerance.isChosen |= rule.relative || rule.absolute;
    tolerance.relative = rule.relative.value_or(tolerance.relative);
    if (tolerance.isScaled)
      tolerance.absolute = std::min(tolerance.absolute, tolerance.relative);
    tolerance.absolute = rule.absolute.value_or(tolerance.absolute);
    tolerance.isScaled &= !rule.absolute;
  }
  return tolerance;
}

record::Status ToleranceRules::checkAllUsed() const {
  for (const Rule &rule : rules)
    if (!rule.isUsed)
      return record::Error{
          "the tolerance for '" + rule.text +
          "' matches no probe, op or value that has a partner"};
  return record::Status::success();
}
