//===- AttachHeaders.cpp - Copies a run's headers onto the probes ---------===//

#include "Analysis/Frames.h"
#include "Analysis/Plan/Probes.h"
#include "Dialect/Trace/Transforms/StoredHeaders.h"
#include "mlir/IR/BuiltinOps.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <map>

namespace sonde::trace {
#define GEN_PASS_DEF_ATTACHHEADERSPASS
#include "sonde/Dialect/Trace/Transforms/Passes.h.inc"
} // namespace sonde::trace

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;
using namespace sonde::plan;

namespace {
struct AttachHeadersPass
    : trace::impl::AttachHeadersPassBase<AttachHeadersPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(attach()))
      signalPassFailure();
  }

  FailureOr<size_t> findModule(ArrayRef<StoredProbe> stored,
                               ArrayRef<NamedProbe> probes);
  LogicalResult attach();
};
} // namespace

/// Lowering turns tensors into buffers, but leaves their elements alone.
static bool mayBeRecordedAs(Type type, StringRef recorded) {
  // Lowering finds the types that a trace leaves open, and those of a max
  // pool's indices, which Thunder misstates.
  if (isa<TraceDialect>(type.getDialect()) || recorded.starts_with("!trace.") ||
      (DeviceAttr::lookup(type) && recorded.ends_with("i64>")))
    return true;
  std::string element;
  llvm::raw_string_ostream(element) << getElementTypeOrSelf(type);
  return recorded.contains(element);
}

/// Every module counts its probes from 1, so several in a run can share names.
/// This one is that whose probes agree best in name and op, and then in place.
FailureOr<size_t> AttachHeadersPass::findModule(ArrayRef<StoredProbe> stored,
                                                ArrayRef<NamedProbe> probes) {
  if (moduleIndex >= 0)
    return static_cast<size_t>(moduleIndex);
  llvm::StringMap<DebugOp> byName;
  for (const NamedProbe &probe : probes)
    byName[probe.name] = probe.op;
  std::map<size_t, std::pair<size_t, size_t>> scores;
  for (const StoredProbe &recorded : stored) {
    DebugOp probe = byName.lookup(recorded.name);
    if (!probe || probe.getTarget() != recorded.op)
      continue;
    Frame frame = getBestFrame(probe.getLoc());
    ++scores[recorded.module].first;
    scores[recorded.module].second +=
        frame.file == recorded.file && frame.line == recorded.line;
  }
  if (scores.empty())
    return size_t(0);
  auto best = llvm::max_element(scores, llvm::less_second());
  for (auto [module, score] : scores)
    if (module != best->first && score == best->second)
      return emitError(getOperation().getLoc())
             << "modules " << best->first << " and " << module
             << " of the run match equally well; choose with the option "
                "module=N";
  return best->first;
}

LogicalResult AttachHeadersPass::attach() {
  if (runFolder.empty())
    return emitError(UnknownLoc::get(&getContext()),
                     "trace-attach-headers needs the option run=DIR");
  FailureOr<std::vector<StoredProbe>> stored =
      readStoredHeaders(runFolder, &getContext());
  if (failed(stored))
    return failure();
  std::vector<NamedProbe> probes = listProbes(getOperation());
  FailureOr<size_t> module = findModule(*stored, probes);
  if (failed(module))
    return failure();
  llvm::StringMap<const StoredProbe *> recorded;
  for (const StoredProbe &probe : *stored)
    if (probe.module == *module)
      recorded[probe.name] = &probe;

  // If a probe was copied after this module was saved, the last copy that has a
  // header speaks for it.
  llvm::StringSet<> names(
      llvm::from_range,
      llvm::map_range(
          probes, [](NamedProbe &probe) -> StringRef { return probe.name; }));
  for (const StoredProbe &copy : *stored) {
    StringRef original = StringRef(copy.name).rsplit('#').first;
    if (copy.module != *module || names.contains(copy.name) ||
        !names.contains(original))
      continue;
    recorded.erase(copy.name);
    if (copy.header)
      recorded[original] = &copy;
  }

  SmallVector<NamedProbe *> missing;
  for (NamedProbe &probe : probes) {
    const StoredProbe *match = recorded.lookup(probe.name);
    if (!match) {
      missing.push_back(&probe);
      continue;
    }
    if (match->op != probe.op.getTarget())
      return emitError(probe.op.getLoc())
             << "probe '" << probe.name << "' observes '"
             << probe.op.getTarget() << "', but in the run it observed '"
             << match->op << "'; is the run of another program?";
    if (!llvm::equal(probe.op.getOperandTypes(), match->valueTypes,
                     mayBeRecordedAs))
      return emitError(probe.op.getLoc())
             << "probe '" << probe.name << "' observes ("
             << probe.op.getOperandTypes() << "), but in the run it observed ("
             << llvm::join(match->valueTypes, ", ")
             << "); is the run of another program?";
    probe.op.setHeader(match->header);
  }

  Location loc = getOperation().getLoc();
  size_t numMatched = probes.size() - missing.size();
  if (numMatched == 0)
    return emitError(loc) << "the module has none of the " << recorded.size()
                          << " probes in '" << runFolder << "'; "
                          << (probes.empty()
                                  ? "run trace-insert-debug first"
                                  : "is the run of another program?");
  if (!missing.empty())
    emitWarning(missing.front()->op.getLoc())
        << "the run lacks " << missing.size() << " of the module's probes, "
        << "starting with '" << missing.front()->name << "'";
  if (numMatched < recorded.size())
    emitWarning(loc) << "the module lacks " << recorded.size() - numMatched
                     << " of the run's probes";
  return success();
}
