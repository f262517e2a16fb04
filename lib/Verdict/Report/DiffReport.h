//===- DiffReport.h - Says where two runs differ ----------------*- C++ -*-===//

#ifndef SONDE_VERDICT_REPORT_DIFFREPORT_H
#define SONDE_VERDICT_REPORT_DIFFREPORT_H

#include "Verdict/Diff/Diff.h"
#include "llvm/Support/JSON.h"

namespace sonde::report {

/// Returns one sentence on how far apart two values are.
std::string describeComparison(const diff::Comparison &comparison,
                               const record::Observation &first,
                               const record::Observation &second);
std::string describePair(const diff::Diff &diff, const diff::Pair &pair);
std::string describeMissing(const diff::Diff &diff,
                            const diff::Missing &missing);

/// Returns the op to blame in the second run, with the error and its origin.
llvm::json::Object toJson(const diff::Diff &diff, const diff::Pair &pair);

void printFirstDifference(const diff::Diff &diff, llvm::raw_ostream &os);
/// Lists at most `maxRows` ops of each kind.
void printText(const diff::Diffs &diffs, size_t maxRows, llvm::raw_ostream &os);
void printJson(const diff::Diffs &diffs, llvm::raw_ostream &os);
void printHtml(const diff::Diffs &diffs, llvm::raw_ostream &os);

} // namespace sonde::report

#endif // SONDE_VERDICT_REPORT_DIFFREPORT_H
