//===- SyncReport.h - The outcome of a host-sync check ----------*- C++ -*-===//

#ifndef SONDE_VERDICT_REPORT_SYNCREPORT_H
#define SONDE_VERDICT_REPORT_SYNCREPORT_H

#include "Support/JsonText.h"
#include "sonde/Analysis/HostSync.h"

namespace sonde::report {

struct SyncReport {
  struct Finding {
    HostSync sync;
    /// The file that was checked.
    std::string input;
    /// The line of code at the sync, in the form that a baseline compares.
    std::string code;
    /// The same for the sync's `getLibraryFrame`.
    std::string libraryCode;
    bool isInBaseline = false;

    /// Returns true if neither a waiver nor the baseline accepts the sync.
    bool counts() const { return !sync.waiver && !isInBaseline; }
  };

  size_t countSyncs() const;
  /// Only level 2 asks that every op is judged.
  bool isComplete() const {
    return errors.empty() &&
           (level != SyncLevel::Error || coverage.gaps.empty());
  }

  SyncLevel level = SyncLevel::Warn;
  size_t numInputs = 0;
  SyncCoverage coverage;
  std::vector<Finding> findings;
  std::vector<Waiver> staleWaivers;
  bool hasBaseline = false;
  /// The entries of the baseline that no sync matches any more.
  size_t numFixed = 0;
  /// Why the check is incomplete.
  std::vector<HostSync::Remark> errors;
};

/// Prints the last lines of a text report, which count what was judged and
/// found.
void printSummary(const SyncReport &report, llvm::raw_ostream &os);
void printJson(const SyncReport &report, llvm::raw_ostream &os);
void printSarif(const SyncReport &report, llvm::raw_ostream &os);

} // namespace sonde::report

#endif // SONDE_VERDICT_REPORT_SYNCREPORT_H
