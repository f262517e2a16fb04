//===- Waivers.h - Syncs that the user says are intended --------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_HOSTSYNC_WAIVERS_H
#define SONDE_ANALYSIS_HOSTSYNC_WAIVERS_H

#include "Analysis/HostSync/WaiverIndex.h"

#include <deque>
#include <map>

namespace sonde::host_sync {

/// The waivers in files, in `trace.allow_sync` attributes, and in comments of
/// the form `sonde: allow(reason)`. It remembers which have been needed.
class Waivers {
public:
  /// Reads the waiver files that `options` names.
  static mlir::FailureOr<Waivers> load(mlir::MLIRContext *context,
                                       const HostSyncOptions &options);

  /// Collects the attributes in `root`, and the comments on the source lines
  /// that its ops came from. Fails if one of them gives no reason.
  mlir::LogicalResult addProgram(mlir::Operation *root);

  /// Returns the reason if `sync`, at `op` of the last program, is waived.
  std::optional<std::string> waive(const HostSync &sync, mlir::Operation *op);

  std::vector<Waiver> getStale() const;

private:
  struct Stated {
    Waiver waiver;
    bool isUsed = false;
  };
  using Comments = std::map<unsigned, std::string>;

  const Comments &readComments(mlir::StringAttr name);
  void addComments(mlir::Location loc);
  void addComment(mlir::FileLineColRange line, llvm::StringRef reason);

  bool readSources = true;
  std::string sourceRoot;
  WaiverIndex index;
  std::deque<Stated> stated;
  llvm::DenseMap<mlir::Operation *, Stated *> onOps;
  std::map<std::pair<std::string, unsigned>, Stated *> onLines;
  llvm::DenseMap<mlir::StringAttr, Comments> commentsByFile;
};

} // namespace sonde::host_sync

#endif // SONDE_ANALYSIS_HOSTSYNC_WAIVERS_H
