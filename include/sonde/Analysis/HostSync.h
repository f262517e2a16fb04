//===- HostSync.h - Finds where the host waits for the device ---*- C++ -*-===//

#ifndef SONDE_ANALYSIS_HOSTSYNC_H
#define SONDE_ANALYSIS_HOSTSYNC_H

#include "mlir/IR/Diagnostics.h"
#include "sonde/Analysis/Frame.h"
#include "sonde/Analysis/HostSyncOptions.h"
#include "sonde/Dialect/Trace/IR/TraceInterfaces.h"

namespace sonde {

/// One place where the host waits. It is plain data, and outlives the IR.
struct HostSync {
  /// Another place that helps to explain the sync.
  struct Remark {
    std::string text;
    Frame frame;
  };

  trace::SyncKind kind = trace::SyncKind::ScalarRead;
  /// The op's name, or a symbol's callee.
  std::string op;
  /// The function that holds the op.
  std::string function;
  /// The type of the value that is waited for, in MLIR's notation and in
  /// Thunder's. Both are empty if the op waits for no one value.
  std::string type, description;

  /// The innermost frame in the user's code, and the whole stack.
  Frame frame;
  std::vector<Frame> frames;
  /// The line of the Thunder trace that the op came from.
  std::optional<Frame> traceLine;
  /// The calls of the function that holds the op; the first few, if many.
  std::vector<Frame> callers;

  /// The op that computed the value, and where it was first on the device.
  std::optional<Remark> producer, origin;
  /// What the read decides, and what makes the op run repeatedly.
  std::optional<Remark> feeds, loop;
  /// How to remove the sync, in one line.
  std::string hint;
  /// The reason, if the sync is waived.
  std::optional<std::string> waiver;
  /// The outermost symbol whose decomposition holds the op, if one does.
  std::string call;
  /// The function that the op calls, if it is a call.
  std::string callee;

  /// What a recorded run did here.
  struct Run {
    uint64_t count = 0;
    /// If not, it belongs to the set-up.
    bool isAtEachStep = false;
    /// The value did not exist, and the run went on with a stand-in.
    bool isAssumed = false;
  };
  std::optional<Run> run;

  /// Returns the line of a library at which a recorded run waited, or null if
  /// that was the user's own line.
  const Frame *getLibraryFrame() const;

  /// Returns the one-line description that a diagnostic starts with.
  std::string getMessage() const;
};

struct Waiver {
  std::string reason;
  /// The place that states it.
  Frame frame;
};

/// How much of a program was judged.
struct SyncCoverage {
  /// A dialect that no rule or interface covers, and whose ops touch a device's
  /// value or an unknown type. Any of those may be a sync. So may an op of a
  /// known dialect, such as a call of a function with no body.
  struct Gap {
    std::string dialect;
    /// The first such op.
    std::string op;
    Frame frame;
    size_t numOps = 0;
    /// For a known dialect, why the op was not judged and what to do.
    std::string reason;

    std::string getMessage() const;
  };

  /// Adds another program's. A dialect keeps one gap for each reason.
  void add(const SyncCoverage &other);

  size_t numJudgedOps = 0, numDeviceValues = 0;
  std::vector<Gap> gaps;
};

/// Checks any number of programs under one set of rules and waivers.
class HostSyncChecker {
public:
  /// Emits an error if an option, or a file that one names, is wrong.
  static mlir::FailureOr<HostSyncChecker>
  create(mlir::MLIRContext *context, const HostSyncOptions &options);
  HostSyncChecker(HostSyncChecker &&) noexcept;
  ~HostSyncChecker();

  /// Returns the syncs in `root` in program order, waived ones too, and then
  /// the waived ops that could not be judged. Fails if a waiver in the program
  /// or its source gives no reason.
  mlir::FailureOr<std::vector<HostSync>> check(mlir::Operation *root);

  /// The same, and adds to `coverage`. With no sync and no gap, a program
  /// passes.
  mlir::FailureOr<std::vector<HostSync>> check(mlir::Operation *root,
                                               SyncCoverage &coverage);

  /// Returns the waivers that no sync has needed so far.
  std::vector<Waiver> getStaleWaivers() const;

private:
  struct Impl;
  explicit HostSyncChecker(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl;
};

/// Emits one diagnostic for `sync`. With `notes`, they explain it.
mlir::InFlightDiagnostic emitHostSync(mlir::MLIRContext *context,
                                      const HostSync &sync,
                                      mlir::DiagnosticSeverity severity,
                                      bool notes = true);

/// Emits one diagnostic for `gap`, with the rule that would close it.
void emitCoverageGap(mlir::MLIRContext *context, const SyncCoverage::Gap &gap,
                     mlir::DiagnosticSeverity severity);

/// Emits a warning that `waiver` is not needed.
void emitStaleWaiver(mlir::MLIRContext *context, const Waiver &waiver);

} // namespace sonde

#endif // SONDE_ANALYSIS_HOSTSYNC_H
