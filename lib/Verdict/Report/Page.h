//===- Page.h - The page that shows a run or a diff -------------*- C++ -*-===//

#ifndef SONDE_VERDICT_REPORT_PAGE_H
#define SONDE_VERDICT_REPORT_PAGE_H

#include "Verdict/Report/RunReport.h"

namespace sonde::report {

/// Returns what every row of the page's table has.
llvm::json::Object describePageRow(const plan::ProbeInfo &probe,
                                   SourceLines &sources);

/// `kind` is "run" or "diff". `addRanks` writes an object with `rows` for each.
void printPage(llvm::StringRef kind, llvm::StringRef finding,
               llvm::function_ref<void(llvm::json::OStream &)> addRanks,
               llvm::raw_ostream &os);

} // namespace sonde::report

#endif // SONDE_VERDICT_REPORT_PAGE_H
