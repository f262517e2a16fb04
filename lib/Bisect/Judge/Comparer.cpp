//===- Comparer.cpp - All that bisect asks of the diff library ------------===//

#include "Bisect/Judge/Comparer.h"
#include "Verdict/Report/DiffReport.h"

using namespace sonde;
using namespace sonde::bisect;
using record::Array;
using record::Status;

Status Comparer::check() const {
  return diff::ToleranceRules().parse(rtol, atol, {});
}

Status Comparer::compareArrays(const Array &before, const Array &after,
                               std::optional<Mismatch> &mismatch) const {
  diff::ToleranceRules rules;
  SONDE_RETURN_IF_FAILED(rules.parse(rtol, atol, {}));
  record::Observation first{0, before.type, before.shape, {}, ""},
      second{0, after.type, after.shape, {}, ""};
  diff::Dump lhs(before), rhs(after);
  diff::Comparison comparison =
      diff::compareAlone({first, &lhs}, {second, &rhs}, rules);
  if (comparison.outcome == diff::Comparison::Different)
    mismatch = {report::describeComparison(comparison, first, second),
                comparison.count, comparison.index};
  return Status::success();
}

Status Comparer::compareRuns(const std::filesystem::path &before,
                             const std::filesystem::path &after,
                             std::optional<Divergence> &divergence) const {
  diff::ToleranceRules rules;
  SONDE_RETURN_IF_FAILED(rules.parse(rtol, atol, {}));
  diff::Diff diff;
  SONDE_RETURN_IF_FAILED(diff.compute(before, after, rules));
  if (const diff::Pair *first = diff.findFirst()) {
    divergence = {"", report::toJson(diff, *first)};
    llvm::raw_string_ostream os(divergence->text);
    report::printFirstDifference(diff, os);
  }
  return Status::success();
}
