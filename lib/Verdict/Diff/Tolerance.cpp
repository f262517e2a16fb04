//===- Tolerance.cpp - How far two values may be apart --------------------===//

#include "Verdict/Diff/Tolerance.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

Tolerance Tolerance::getDefault(const record::ElementType *type) {
  if (!type || !type->isFloat() || type->bits < 8)
    return {};
  unsigned precision = type->format.fractionBits;
  if (precision >= 52)
    return {1e-9, 1e-10};
  if (precision >= 23)
    return {1e-4, 1e-5};
  if (precision >= 10)
    return {1e-2, 1e-2};
  if (precision >= 7)
    return {8e-2, 8e-2};
  return {0.25, 0.25};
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
