//===- SyncOverview.h - Syncs, grouped by the user's line -------*- C++ -*-===//

#ifndef SONDE_VERDICT_REPORT_SYNCOVERVIEW_H
#define SONDE_VERDICT_REPORT_SYNCOVERVIEW_H

#include "Support/SourceLines.h"
#include "Verdict/Report/SyncReport.h"

namespace sonde::report {

/// The syncs behind one line of the user's.
struct SyncGroup {
  /// Those of one kind at one line of a library, or at the user's line itself.
  struct Wait {
    const HostSync *first;
    uint64_t count = 0;
  };
  /// The most frequent comes first.
  std::vector<Wait> waits;
  uint64_t count = 0;
  bool isAtEachStep = false;

  const HostSync &getFirst() const { return *waits.front().first; }
  llvm::StringRef getTitle() const;
};

/// Groups the syncs that count. What repeats comes first, by frequency.
std::vector<SyncGroup> groupSyncs(const SyncReport &report);

/// Returns `path:line`, with the path from the package or the current folder.
std::string describeBriefly(const Frame &frame);

/// Prints the syncs of recorded runs, on about one screen.
void printOverview(const SyncReport &report, SourceLines &sources,
                   llvm::raw_ostream &os);
void printHtml(const SyncReport &report, SourceLines &sources,
               llvm::raw_ostream &os);

} // namespace sonde::report

#endif // SONDE_VERDICT_REPORT_SYNCOVERVIEW_H
