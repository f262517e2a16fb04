//===- AttachHeaders.cpp - Copies a run's headers onto the probes ---------===//

#include "Analysis/Probes.h"
#include "Record/RunFolder.h"
#include "mlir/IR/BuiltinOps.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"

namespace sonde::trace {
#define GEN_PASS_DEF_ATTACHHEADERSPASS
#include "sonde/Dialect/Trace/Transforms/Passes.h.inc"
} // namespace sonde::trace

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;

namespace {
struct AttachHeadersPass
    : trace::impl::AttachHeadersPassBase<AttachHeadersPass> {
  using Base::Base;

  void runOnOperation() override {
    record::Run run;
    if (failed(read(run)) || failed(attach(run)))
      signalPassFailure();
  }

  LogicalResult read(record::Run &run);
  LogicalResult attach(const record::Run &run);
};
} // namespace

LogicalResult AttachHeadersPass::read(record::Run &run) {
  Location loc = UnknownLoc::get(&getContext());
  if (runFolder.empty())
    return emitError(loc, "trace-attach-headers needs the option run=DIR");
  if (record::Status error = record::readRun(runFolder.getValue(), run)) {
    if (error->line != 0)
      loc = FileLineColLoc::get(&getContext(), error->file, error->line, 1);
    return emitError(loc, error->message);
  }
  if (!run.isComplete)
    emitWarning(loc) << "the run in '" << runFolder
                     << "' is incomplete, so headers may be missing or early";
  return success();
}

LogicalResult AttachHeadersPass::attach(const record::Run &run) {
  llvm::StringMap<const record::RecordedProbe *> recorded;
  for (const record::RecordedProbe &probe : run.probes)
    recorded[probe.name] = &probe;

  std::vector<NamedProbe> probes = listProbes(getOperation());
  SmallVector<NamedProbe *> missing;
  for (NamedProbe &probe : probes) {
    const record::RecordedProbe *match = recorded.lookup(probe.name);
    if (!match) {
      missing.push_back(&probe);
      continue;
    }
    if (match->op != probe.op.getTarget())
      return emitError(probe.op.getLoc())
             << "probe '" << probe.name << "' observes '"
             << probe.op.getTarget() << "', but in the run it observed '"
             << match->op << "'; is the run of another program?";
    probe.op.setHeader(match->header);
  }

  Location loc = getOperation().getLoc();
  size_t numMatched = probes.size() - missing.size();
  if (numMatched == 0)
    return emitError(loc) << "the module has none of the " << run.probes.size()
                          << " probes in '" << runFolder << "'; "
                          << (probes.empty()
                                  ? "run trace-insert-debug first"
                                  : "is the run of another program?");
  if (!missing.empty())
    emitWarning(missing.front()->op.getLoc())
        << "the run lacks " << missing.size() << " of the module's probes, "
        << "starting with '" << missing.front()->name << "'";
  if (numMatched < run.probes.size())
    emitWarning(loc) << "the module lacks " << run.probes.size() - numMatched
                     << " of the run's probes";
  return success();
}
