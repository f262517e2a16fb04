//===- Coverage.cpp - What a check could not judge ------------------------===//

#include "Analysis/HostSync/Coverage.h"
#include "Analysis/Frames.h"
#include "Support/Printable.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sonde;

static void addGap(std::vector<SyncCoverage::Gap> &gaps,
                   const SyncCoverage::Gap &gap) {
  auto known = llvm::find_if(gaps, [&](const SyncCoverage::Gap &other) {
    return other.dialect == gap.dialect && other.reason == gap.reason;
  });
  if (known == gaps.end())
    gaps.push_back(gap);
  else
    known->numOps += gap.numOps;
}

void SyncCoverage::add(const SyncCoverage &other) {
  numJudgedOps += other.numJudgedOps;
  numDeviceValues += other.numDeviceValues;
  for (const Gap &gap : other.gaps)
    addGap(gaps, gap);
}

std::string SyncCoverage::Gap::getMessage() const {
  if (!reason.empty())
    return reason;
  return llvm::formatv(
      "no rule covers the dialect '{0}', so {1} not judged, such as '{2}'. If "
      "none of its ops makes the host wait, give `rules` a file with the line: "
      "{{version: 1, dialects: [{0}]}",
      dialect, numOps == 1 ? "1 op was" : std::to_string(numOps) + " ops were",
      op);
}

void sonde::emitCoverageGap(MLIRContext *context, const SyncCoverage::Gap &gap,
                            DiagnosticSeverity severity) {
  context->getDiagEngine().emit(gap.frame.getLoc(context), severity)
      << printable(gap.getMessage());
}

SyncCoverage host_sync::measureCoverage(Operation *root, SyncAnalysis &analysis,
                                        ArrayRef<std::string> libraryPaths) {
  auto isOnDevice = [&](Value value) {
    return analysis.getPlacement().getOrigin(value) != nullptr;
  };
  auto matters = [&](Value value) {
    return isOnDevice(value) || !analysis.rules.isKnown(value.getType());
  };
  SyncCoverage coverage;
  DenseMap<OperationName, bool> isCovered;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    coverage.numDeviceValues += llvm::count_if(op->getResults(), isOnDevice);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        coverage.numDeviceValues +=
            llvm::count_if(block.getArguments(), isOnDevice);

    StringRef dialect = op->getName().getDialectNamespace();
    auto [entry, isNew] = isCovered.try_emplace(op->getName());
    if (isNew)
      entry->second = analysis.rules.isCovered(op->getContext(), dialect);
    if (entry->second || analysis.control.isDeviceCode(op) ||
        (llvm::none_of(op->getOperands(), matters) &&
         llvm::none_of(op->getResults(), matters))) {
      coverage.numJudgedOps += op != root;
      return;
    }
    addGap(coverage.gaps, {dialect.str(), op->getName().getStringRef().str(),
                           getBestFrame(op->getLoc(), libraryPaths), 1, ""});
  });
  return coverage;
}
