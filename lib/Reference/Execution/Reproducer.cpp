//===- Reproducer.cpp - The op that made a NaN, as a program --------------===//

#include "Reference/Execution/Reproducer.h"
#include "Analysis/Plan/Probes.h"
#include "Support/TextFile.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::plan;

static Operation *findOp(ModuleOp program, const plan::ProbeInfo &recorded) {
  for (NamedProbe &probe : listProbes(program)) {
    if (probe.name != recorded.name || probe.op.getTarget() != recorded.op)
      continue;
    Operation *op = probe.op;
    while (isa_and_nonnull<trace::DebugOp>(op))
      op = op->getPrevNode();
    if (op && llvm::equal(op->getOperands(), probe.op.getInputs()) &&
        llvm::equal(op->getResults(), probe.op.getOutputs()))
      return op;
  }
  return nullptr;
}

/// Returns null if the op uses a value that no probe saw.
static OwningOpRef<ModuleOp> isolate(Operation *op) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(op->getLoc());
  auto builder =
      ImplicitLocOpBuilder::atBlockEnd(op->getLoc(), module->getBody());
  // The op may call a function, or name a global.
  if (auto uses = SymbolTable::getSymbolUses(op); !uses || !uses->empty())
    for (auto symbol :
         op->getParentOfType<ModuleOp>().getOps<SymbolOpInterface>())
      cast<SymbolOpInterface>(builder.clone(*symbol)).setPrivate();

  auto function = func::FuncOp::create(
      builder, "reproducer",
      builder.getFunctionType(op->getOperandTypes(), op->getResultTypes()));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  IRMapping mapping;
  mapping.map(op->getOperands(), function.getArguments());
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(op->getRegions(), captured);
  for (Value value : captured) {
    if (mapping.contains(value))
      continue;
    if (!matchPattern(value, m_Constant()))
      return nullptr;
    builder.clone(*value.getDefiningOp(), mapping);
  }
  func::ReturnOp::create(builder, builder.clone(*op, mapping)->getResults());
  module->walk([](trace::DebugOp probe) { probe.erase(); });
  return module;
}

LogicalResult execution::writeReproducer(ModuleOp program,
                                         const record::Run &run) {
  if (!run.firstNan || run.firstNan->site.origin != record::Site::Op)
    return success();
  const plan::ProbeInfo &probe = run.probes[run.firstNan->site.probe];
  Operation *op = findOp(program, probe);
  Location nowhere = UnknownLoc::get(program.getContext());
  auto skip = [&](const Twine &reason) {
    emitWarning(op ? op->getLoc() : nowhere)
        << "there is no reproducer: " << reason;
    return success();
  };
  if (!op)
    return skip("the program has no op beside a probe '" + probe.name + "'");
  std::filesystem::path folder = run.folder / record::kNanFolder;
  for (unsigned index = 0; index < op->getNumOperands(); ++index)
    if (std::error_code code;
        !exists(folder / record::getOperandFile(index), code))
      return skip("operand " + Twine(index) +
                  " is overwritten, or is no array");
  OwningOpRef<ModuleOp> module = isolate(op);
  if (!module)
    return skip("the op's body uses a value that is not among its operands");

  std::string path = folder / record::kReproducerFile;
  std::error_code code = writeFile(path, [&](raw_ostream &os) {
    module->print(os, OpPrintingFlags().enableDebugInfo());
  });
  if (code)
    return emitError(nowhere, "cannot write '" + path + "': " + code.message());
  return success();
}
