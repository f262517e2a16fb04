//===- Comparer.cpp - All that bisect asks of the diff library ------------===//

#include "Bisect/Judge/Comparer.h"
#include "Verdict/Report/DiffReport.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace sonde;
using namespace sonde::bisect;
using record::Array;
using record::Status;

Status Comparer::check() const {
  return diff::ToleranceRules().parse(rtol, atol, {});
}

static std::optional<Mismatch> compareZeros(const diff::Dump &before,
                                            const diff::Dump &after,
                                            const Array &array) {
  std::optional<Mismatch> mismatch;
  for (int64_t position = 0; position < before.count(); ++position) {
    double first = before[position], second = after[position];
    if (first != 0 || second != 0 ||
        std::signbit(first) == std::signbit(second))
      continue;
    if (!mismatch) {
      std::vector<int64_t> index = record::unravel(
          position / (array.type->isComplex() ? 2 : 1), array.shape);
      mismatch = {
          llvm::formatv("a zero changes its sign; element [{0}] went from {1}",
                        llvm::make_range(index.begin(), index.end()),
                        std::signbit(first) ? "-0 to 0" : "0 to -0"),
          0, index};
    }
    ++mismatch->count;
  }
  return mismatch;
}

Status Comparer::compareArrays(const Array &before, const Array &after,
                               Leeway::Kind leeway,
                               std::optional<Mismatch> &mismatch) const {
  // A diff would not mind where the sizes of 1 are.
  if (before.shape != after.shape) {
    mismatch = {"the shape went from " +
                    record::describeShape(before.type->name, before.shape) +
                    " to " +
                    record::describeShape(after.type->name, after.shape),
                0,
                {}};
    return Status::success();
  }
  leeway = choose(leeway);
  diff::ToleranceRules rules;
  SONDE_RETURN_IF_FAILED(leeway == Leeway::Exact ? rules.parse(0, 0, {})
                                                 : rules.parse(rtol, atol, {}));
  record::Observation first{0, before.type, before.shape, {}, ""},
      second{0, after.type, after.shape, {}, ""};
  diff::Dump lhs(before), rhs(after);
  diff::Comparison comparison =
      diff::compareAlone({first, &lhs}, {second, &rhs}, rules);
  if (comparison.outcome == diff::Comparison::Different)
    mismatch = {report::describeComparison(comparison, first, second),
                comparison.count, comparison.index};
  else if (leeway != Leeway::Free && before.type->isFloat())
    mismatch = compareZeros(lhs, rhs, before);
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
