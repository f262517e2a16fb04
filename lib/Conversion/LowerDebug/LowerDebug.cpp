//===- LowerDebug.cpp - The trace-lower-debug pass ------------------------===//

#include "Conversion/LowerDebug/LowerDebug.h"
#include "Conversion/Common/Statements.h"
#include "Conversion/LowerDebug/Exits.h"
#include "Conversion/LowerDebug/ProbeDescriber.h"
#include "Conversion/LowerDebug/ProbeSources.h"
#include "Conversion/LowerDebug/Summary.h"
#include "Conversion/LowerDebug/Threading.h"
#include "Record/Table.h"
#include "Support/TextFile.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/PassManager.h"
#include "sonde/Conversion/Passes.h"
#include "llvm/Support/JSON.h"

namespace sonde {
#define GEN_PASS_DEF_LOWERDEBUGPASS
#include "sonde/Conversion/Passes.h.inc"
} // namespace sonde

using namespace mlir;
using namespace sonde;

void sonde::warnOfNoData(NamedProbe &probe, size_t value, StringRef reason) {
  // A Python object has no data to lose.
  Type type = probe.op->getOperand(value).getType();
  if (!isa<trace::TraceDialect>(type.getDialect()))
    emitWarning(probe.op.getLoc())
        << "probe '" << probe.name << "' passes no data for value #" << value
        << ": " << reason << " this " << type << " as an array";
}

/// A tensor is on the host when it is compiled for one, but a buffer that
/// started on a device stays there.
static DenseSet<Value> findDeviceBuffers(ArrayRef<NamedProbe> probes,
                                         const PlacementAnalysis &placement) {
  DenseSet<Value> buffers;
  for (const NamedProbe &probe : probes)
    for (Value value : probe.op->getOperands())
      if (Value origin = placement.getOrigin(value);
          origin && isa<BaseMemRefType>(origin.getType()))
        buffers.insert(value);
  return buffers;
}

/// A pass cannot know which files its tool has read, so it replaces no other
/// kind of file.
static bool canReplaceWithManifest(StringRef path) {
  std::unique_ptr<llvm::MemoryBuffer> old = openSourceFile(path, /*root=*/"");
  if (!old || old->getBufferSize() == 0)
    return true;
  std::optional<llvm::json::Value> json = llvm::expectedToOptional(
      llvm::json::parse(decodeText(old->getBuffer()).value_or("")));
  return json && json->getAsObject() &&
         json->getAsObject()->getString("format") == record::table::kFormatName;
}

namespace {
struct LowerDebugPass : sonde::impl::LowerDebugPassBase<LowerDebugPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    if (to != DebugLowering::Results)
      return;
    registry.insert<vector::VectorDialect>();
    createConvertTraceToLinalgPass()->getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (failed(lower()))
      signalPassFailure();
  }

  LogicalResult lower();
  void plan(ModuleProbes &found, SyncAnalysis &analysis);
  LogicalResult writeManifest(ArrayRef<std::string> manifests);
};
} // namespace

LogicalResult LowerDebugPass::writeManifest(ArrayRef<std::string> manifests) {
  auto refuse = [&] {
    return emitError(getOperation().getLoc())
           << "cannot write the manifest '" << manifest << "': ";
  };
  if (manifests.size() != 1)
    return refuse()
           << (to == DebugLowering::Calls ? "it needs to=results"
               : manifests.empty()
                   ? "there are no probes; run trace-insert-debug first"
                   : "several modules have probes");
  if (!canReplaceWithManifest(manifest))
    return refuse() << "it exists, and is no manifest";
  if (std::error_code code =
          writeFile(manifest, [&](raw_ostream &os) { os << manifests[0]; }))
    return refuse() << code.message();
  return success();
}

void LowerDebugPass::plan(ModuleProbes &found, SyncAnalysis &analysis) {
  std::optional<StateThreader> threader;
  if (to == DebugLowering::Results)
    threader.emplace(found.module, analysis.rules);
  // From an exit, blame can go back only to an op whose results are seen.
  bool seesResults = llvm::any_of(found.probes, [&](NamedProbe &probe) {
    return probe.op.getPhase() == trace::Phase::Post &&
           !(threader && threader->findObstacle(probe.op));
  });
  auto canSee = [&](trace::DebugOp exit) {
    // To look at a buffer on a device, the host would have to wait.
    if (!findDeviceBuffers({{exit, ""}}, analysis.getPlacement()).empty())
      return false;
    if (!threader)
      return canPassToCall(exit, analysis.control);
    return !threader->findObstacle(exit) &&
           llvm::all_of(exit.getOperandTypes(), getSummarizedType);
  };
  std::vector<ExitProbe> exits;
  if (seesResults)
    exits = insertExits(found, analysis, canSee);
  for (const ExitProbe &exit : exits)
    found.probes.push_back({exit.op, "exit"});

  found.entries = describeProbes(found.probes, libraryPaths);
  linkSources(found.probes, analysis.flow, found.entries);
  found.deviceBuffers =
      findDeviceBuffers(found.probes, analysis.getPlacement());
  for (auto [exit, entry] : llvm::zip_equal(
           exits, MutableArrayRef(found.entries).take_back(exits.size()))) {
    entry.info.exit = exit.kind;
    if (!exit.updatedInput.empty())
      entry.info.values[0].input = exit.updatedInput;
  }
}

LogicalResult LowerDebugPass::lower() {
  FailureOr<RuleSet> ruleSet = RuleSet::load(&getContext(), ruleFiles);
  if (failed(ruleSet))
    return failure();
  // A trace's results have a Python structure, with no place for a table.
  if (to == DebugLowering::Results && holdsStatements(getOperation())) {
    OpPassManager passes(ModuleOp::getOperationName());
    passes.addPass(createConvertTraceToLinalgPass());
    if (failed(runPipeline(passes, getOperation())))
      return failure();
  }
  HostSyncOptions options;
  SyncAnalysis analysis(getOperation(), *ruleSet, options);

  llvm::MapVector<ModuleOp, ModuleProbes> byModule;
  bool isLegal = true;
  for (NamedProbe &probe : listProbes(getOperation())) {
    if (to == DebugLowering::Calls)
      isLegal &= succeeded(checkCanCall(probe, analysis.control));
    byModule[probe.op->getParentOfType<ModuleOp>()].probes.push_back(probe);
  }
  if (!isLegal)
    return failure();

  // The analysis holds only until the first probe is lowered.
  for (auto &[module, found] : byModule) {
    found.module = module;
    plan(found, analysis);
  }
  SmallVector<std::string> manifests;
  for (auto &[module, found] : byModule) {
    if (to == DebugLowering::Calls)
      lowerToCalls(found);
    else if (auto text = lowerToResults(found, analysis.rules))
      manifests.push_back(std::move(*text));
  }
  return manifest.empty() ? success() : writeManifest(manifests);
}
