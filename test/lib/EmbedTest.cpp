//===- EmbedTest.cpp - Uses Sonde as a compiler that embeds it would ------===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "sonde/Analysis/HostSync.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"

using namespace mlir;
using namespace sonde;
using trace::HostSyncOpInterface;

namespace {
/// Stands in for a compiler's own op. Its attributes say what it answers.
struct CastModel
    : HostSyncOpInterface::ExternalModel<CastModel,
                                         UnrealizedConversionCastOp> {
  std::optional<trace::SyncKind> getSyncKind(Operation *op) const {
    auto kind = op->getAttrOfType<StringAttr>("sync");
    return kind ? trace::symbolizeSyncKind(kind) : std::nullopt;
  }

  SmallVector<Value> getSyncedValues(Operation *op) const {
    return op->getOperands().take_front();
  }

  std::optional<trace::Placement> getResultPlacement(Operation *op,
                                                     OpResult) const {
    auto placement = op->getAttrOfType<StringAttr>("results");
    return placement ? trace::symbolizePlacement(placement) : std::nullopt;
  }

  bool isComputing(Operation *op) const { return !op->hasAttr("constant"); }
};

struct FuncModel : HostSyncOpInterface::ExternalModel<FuncModel, func::FuncOp> {
  bool hasDeviceRegions(Operation *op) const { return op->hasAttr("kernel"); }
};
} // namespace

int main(int argc, char **argv) {
  MLIRContext context;
  context.loadDialect<func::FuncDialect>();
  UnrealizedConversionCastOp::attachInterface<CastModel>(context);
  func::FuncOp::attachInterface<FuncModel>(context);
  OwningOpRef<ModuleOp> module =
      argc == 2 ? parseSourceFile<ModuleOp>(argv[1], &context) : nullptr;
  FailureOr<HostSyncChecker> checker = HostSyncChecker::create(&context, {});
  if (!module || failed(checker))
    return 1;

  for (const HostSync &sync :
       checker->check(*module).value_or(std::vector<HostSync>()))
    llvm::outs() << "line " << sync.frame.line << ": "
                 << stringifySyncKind(sync.kind) << " of " << sync.type << '\n';

  trace::InsertDebugPassOptions options;
  options.pre = false;
  PassManager passes(&context);
  passes.addPass(trace::createInsertDebugPass(options));
  if (failed(passes.run(*module)))
    return 1;
  module->print(llvm::outs());
  return 0;
}
