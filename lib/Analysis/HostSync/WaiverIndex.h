//===- WaiverIndex.h - Finds the entries that waive a sync ------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_HOSTSYNC_WAIVERINDEX_H
#define SONDE_ANALYSIS_HOSTSYNC_WAIVERINDEX_H

#include "Support/Glob.h"
#include "sonde/Analysis/HostSync.h"
#include "llvm/ADT/StringMap.h"

namespace sonde::host_sync {

/// One entry of a waiver file. It waives the syncs that meet all its fields.
struct WaiverEntry {
  std::string file;
  unsigned line = 0;
  std::optional<Glob> function, op;
  std::optional<trace::SyncKind> kind;
  Waiver waiver;
  bool isUsed = false;
};

/// Files each entry under its most telling field, so that a sync is compared
/// with only a few of them.
class WaiverIndex {
public:
  void add(WaiverEntry entry);

  /// Returns the entries that waive `sync`, in the order in which they came.
  llvm::SmallVector<WaiverEntry *> find(const HostSync &sync);

  llvm::ArrayRef<WaiverEntry> getEntries() const { return entries; }

private:
  using Positions = llvm::StringMap<std::vector<size_t>>;

  std::vector<WaiverEntry> entries;
  /// By a path with its line, or by the start of a name.
  Positions byPlace, byFunction, byOp;
};

} // namespace sonde::host_sync

#endif // SONDE_ANALYSIS_HOSTSYNC_WAIVERINDEX_H
