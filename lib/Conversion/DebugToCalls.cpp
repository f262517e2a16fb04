//===- DebugToCalls.cpp - Lowers probes to calls of the runtime -----------===//

#include "Analysis/SyncSites.h"
#include "Conversion/ProbeDescriber.h"
#include "Conversion/ProbeSources.h"
#include "Dialect/Trace/Transforms/Snapshots.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "sonde/Conversion/Passes.h"

namespace sonde {
#define GEN_PASS_DEF_LOWERDEBUGPASS
#include "sonde/Conversion/Passes.h.inc"
} // namespace sonde

using namespace mlir;
using namespace sonde;
using trace::DebugOp;

namespace {
/// Lowers the probes of one module, which share one table.
class ModuleLowering {
public:
  ModuleLowering(ModuleOp module,
                 const std::vector<record::ProbeEntry> &entries);

  void lower(DebugOp op, int64_t index, const record::ProbeEntry &entry);

private:
  func::FuncOp getHelper(TypeRange types);
  Value buildDescriptor(OpBuilder &builder, Value value);

  Location loc;
  SymbolTable symbols;
  LLVM::LLVMPointerType pointerType;
  /// An unranked memref: its rank, and a pointer to its descriptor.
  LLVM::LLVMStructType descriptorType;
  LLVM::GlobalOp table, state;
  LLVM::LLVMFuncOp runtimeHit;
  DenseMap<FunctionType, func::FuncOp> helpers;
};
} // namespace

ModuleLowering::ModuleLowering(ModuleOp module,
                               const std::vector<record::ProbeEntry> &entries)
    : loc(module.getLoc()), symbols(module),
      pointerType(LLVM::LLVMPointerType::get(module.getContext())) {
  OpBuilder builder(module.getContext());
  Type i64 = builder.getI64Type();
  descriptorType = LLVM::LLVMStructType::getLiteral(builder.getContext(),
                                                    {i64, pointerType});

  std::string text = record::encodeProbeTable(entries) + '\0';
  table = LLVM::GlobalOp::create(
      builder, loc, LLVM::LLVMArrayType::get(builder.getI8Type(), text.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, "sonde_probes",
      builder.getStringAttr(text));
  state = LLVM::GlobalOp::create(builder, loc, i64, /*isConstant=*/false,
                                 LLVM::Linkage::Private, "sonde_state",
                                 builder.getI64IntegerAttr(0), /*alignment=*/8);
  symbols.insert(table);
  symbols.insert(state);

  runtimeHit = symbols.lookup<LLVM::LLVMFuncOp>(record::kHitSymbol);
  if (runtimeHit)
    return;
  runtimeHit = LLVM::LLVMFuncOp::create(
      builder, loc, record::kHitSymbol,
      LLVM::LLVMFunctionType::get(
          LLVM::LLVMVoidType::get(builder.getContext()),
          {pointerType, pointerType, i64, pointerType}));
  symbols.insert(runtimeHit);
}

Value ModuleLowering::buildDescriptor(OpBuilder &builder, Value value) {
  if (!isa<BaseMemRefType>(value.getType())) {
    Value slot = memref::AllocaOp::create(builder, loc,
                                          MemRefType::get({}, value.getType()));
    memref::StoreOp::create(builder, loc, value, slot);
    value = slot;
  }
  if (auto ranked = dyn_cast<MemRefType>(value.getType()))
    value = memref::CastOp::create(
        builder, loc, UnrankedMemRefType::get(ranked.getElementType(), nullptr),
        value);
  // The lowering of memrefs makes the opposite cast. This way one runtime
  // function serves every element type.
  return UnrealizedConversionCastOp::create(builder, loc, descriptorType, value)
      .getResult(0);
}

/// Returns the function that takes a probe's index and values of `types`.
func::FuncOp ModuleLowering::getHelper(TypeRange types) {
  OpBuilder builder(loc.getContext());
  FunctionType type = builder.getFunctionType(types, {});
  func::FuncOp &helper = helpers[type];
  if (helper)
    return helper;
  helper = func::FuncOp::create(
      loc, "sonde_probe_" + std::to_string(helpers.size()), type);
  helper.setPrivate();
  // Inlined into a loop, its allocas would fill the stack.
  helper.setNoInline(true);
  // Two instrumented modules must link into one program.
  helper->setAttr(
      "llvm.linkage",
      LLVM::LinkageAttr::get(builder.getContext(), LLVM::Linkage::Internal));
  symbols.insert(helper);
  builder.setInsertionPointToEnd(helper.addEntryBlock());

  ValueRange values = helper.getArguments().drop_front();
  Value count = LLVM::ConstantOp::create(builder, loc, builder.getI64Type(),
                                         static_cast<int64_t>(values.size()));
  Value array =
      LLVM::AllocaOp::create(builder, loc, pointerType, descriptorType, count);
  for (auto [index, value] : llvm::enumerate(values)) {
    Value descriptor = buildDescriptor(builder, value);
    Value slot = LLVM::GEPOp::create(
        builder, loc, pointerType, descriptorType, array,
        ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(index)});
    LLVM::StoreOp::create(builder, loc, descriptor, slot);
  }
  Value stateAddress = LLVM::AddressOfOp::create(builder, loc, state);
  Value tableAddress = LLVM::AddressOfOp::create(builder, loc, table);
  LLVM::CallOp::create(
      builder, loc, runtimeHit,
      ValueRange{stateAddress, tableAddress, helper.getArgument(0), array});
  func::ReturnOp::create(builder, loc);
  return helper;
}

void ModuleLowering::lower(DebugOp op, int64_t index,
                           const record::ProbeEntry &entry) {
  OpBuilder builder(op);
  SmallVector<Value> arguments = {LLVM::ConstantOp::create(
      builder, op.getLoc(), builder.getI64Type(), index)};
  for (auto [operand, layout] :
       llvm::zip_equal(op->getOpOperands(), entry.layouts)) {
    if (!layout.hasData())
      continue;
    OpBuilder::InsertionGuard guard(builder);
    Value value = trace::needsSnapshot(operand)
                      ? trace::createSnapshot(builder, operand.get())
                      : operand.get();
    arguments.push_back(value);
    // Any buffer can be cast to this layout, so the probe forces no copy.
    if (auto tensor = dyn_cast<TensorType>(value.getType()))
      arguments.back() = bufferization::ToBufferOp::create(
          builder, op.getLoc(),
          bufferization::getMemRefTypeWithFullyDynamicLayout(tensor), value,
          /*read_only=*/true);
  }
  func::CallOp::create(builder, op.getLoc(),
                       getHelper(ValueRange(arguments).getTypes()), arguments);
  op.erase();
}

/// Checks that `probe` is where a call to the host's runtime can stand.
static LogicalResult checkIsHostCode(NamedProbe &probe,
                                     ControlContext &control) {
  auto emitRefusal = [&] {
    return emitError(probe.op.getLoc())
           << "probe '" << probe.name << "' cannot call the runtime ";
  };
  if (!getEnclosingFunction(probe.op))
    return emitRefusal() << "from outside a function";
  Operation *obstacle = control.getKernel(probe.op);
  StringRef reason = "this is not host code";
  for (Operation *parent = probe.op->getParentOp();
       !obstacle && !isa<ModuleOp>(parent); parent = parent->getParentOp()) {
    // For all that MLIR knows, such an unregistered op is a symbol table too.
    if (parent->hasTrait<OpTrait::SymbolTable>() ||
        (!parent->getDialect() && parent->getNumRegions() == 1)) {
      obstacle = parent;
      reason = "a call cannot see out of this op; lower it first";
    }
  }
  if (!obstacle)
    return success();
  InFlightDiagnostic diag = emitRefusal()
                            << "from inside '" << obstacle->getName() << "'";
  diag.attachNote(obstacle->getLoc()) << reason;
  return diag;
}

namespace {
struct LowerDebugPass : sonde::impl::LowerDebugPassBase<LowerDebugPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<RuleSet> ruleSet = RuleSet::load(&getContext(), ruleFiles);
    if (failed(ruleSet))
      return signalPassFailure();
    HostSyncOptions options;
    SyncAnalysis analysis(getOperation(), *ruleSet, options);

    llvm::MapVector<ModuleOp, std::vector<NamedProbe>> probesByModule;
    bool isLegal = true;
    for (NamedProbe &probe : listProbes(getOperation())) {
      isLegal &= succeeded(checkIsHostCode(probe, analysis.control));
      probesByModule[probe.op->getParentOfType<ModuleOp>()].push_back(probe);
    }
    if (!isLegal)
      return signalPassFailure();

    // The analysis holds only until the first probe is lowered.
    DenseMap<ModuleOp, std::vector<record::ProbeEntry>> tables;
    for (auto &[module, probes] : probesByModule) {
      tables[module] =
          describeProbes(probes, analysis.getPlacement(), libraryPaths);
      linkSources(probes, analysis.flow, tables[module]);
    }
    for (auto &[module, probes] : probesByModule) {
      const std::vector<record::ProbeEntry> &entries = tables[module];
      ModuleLowering lowering(module, entries);
      for (auto [index, probe, entry] : llvm::enumerate(probes, entries))
        lowering.lower(probe.op, static_cast<int64_t>(index), entry);
    }
  }
};
} // namespace
