//===- DebugToCalls.cpp - Lowers probes to calls of the runtime -----------===//

#include "Conversion/Common/DeviceMemory.h"
#include "Conversion/Common/RuntimeCalls.h"
#include "Conversion/LowerDebug/LowerDebug.h"
#include "Conversion/LowerDebug/ValueLayout.h"
#include "Dialect/Trace/Transforms/Snapshots.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sonde;
using trace::DebugOp;

namespace {
/// Lowers the probes of one module, which share one table.
class ModuleLowering {
public:
  explicit ModuleLowering(ModuleProbes &found);

  void lower(DebugOp op, int64_t index, const record::ProbeEntry &entry);

private:
  func::FuncOp getHelper(TypeRange types);
  Value buildDescriptor(OpBuilder &builder, Value value);

  const DenseSet<Value> &deviceBuffers;
  Location loc;
  SymbolTable symbols;
  LLVM::LLVMPointerType pointerType;
  /// An unranked memref: its rank, and a pointer to its descriptor.
  LLVM::LLVMStructType descriptorType;
  LLVM::GlobalOp table, state;
  DenseMap<FunctionType, func::FuncOp> helpers;
};
} // namespace

ModuleLowering::ModuleLowering(ModuleProbes &found)
    : deviceBuffers(found.deviceBuffers), loc(found.module.getLoc()),
      symbols(found.module),
      pointerType(LLVM::LLVMPointerType::get(loc.getContext())) {
  OpBuilder builder(loc.getContext());
  Type i64 = builder.getI64Type();
  descriptorType = LLVM::LLVMStructType::getLiteral(builder.getContext(),
                                                    {i64, pointerType});

  std::string text = record::encodeProbeTable(found.entries) + '\0';
  table = LLVM::GlobalOp::create(
      builder, loc, LLVM::LLVMArrayType::get(builder.getI8Type(), text.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, "sonde_probes",
      builder.getStringAttr(text));
  state = LLVM::GlobalOp::create(builder, loc, i64, /*isConstant=*/false,
                                 LLVM::Linkage::Private, "sonde_state",
                                 builder.getI64IntegerAttr(0), /*alignment=*/8);
  symbols.insert(table);
  symbols.insert(state);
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
      loc, (codegen::kProbeHelperPrefix + Twine(helpers.size())).str(), type);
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
  codegen::callRuntime(
      builder, loc, symbols, record::kHitSymbol,
      {stateAddress, tableAddress, helper.getArgument(0), array});
  func::ReturnOp::create(builder, loc);
  return helper;
}

/// Returns the type of a device buffer's copy on the host, or null if
/// `gpu.memcpy` cannot make one.
static MemRefType getDownloadType(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer || !buffer.getLayout().isIdentity() ||
      (buffer.getMemorySpace() && !isGlobalMemory(buffer)))
    return nullptr;
  return MemRefType::get(buffer.getShape(), buffer.getElementType());
}

/// Waits for the work that the probe's tokens stand for, and copies `buffer`.
static Value download(DebugOp probe, Value buffer) {
  ImplicitLocOpBuilder builder(probe.getLoc(), probe);
  Value copy = memref::AllocOp::create(
      builder, memref::getMixedSizes(builder, probe.getLoc(), buffer),
      getElementTypeOrSelf(buffer));
  Type tokenType = builder.getType<gpu::AsyncTokenType>();
  SmallVector<Value> tokens =
      llvm::filter_to_vector(probe.getOperands(), [&](Value value) {
        return value.getType() == tokenType;
      });
  Value token = gpu::WaitOp::create(builder, tokenType, tokens).getAsyncToken();
  token = gpu::MemcpyOp::create(builder, tokenType, token, copy, buffer)
              .getAsyncToken();
  gpu::WaitOp::create(builder, Type(), token);
  return copy;
}

void ModuleLowering::lower(DebugOp op, int64_t index,
                           const record::ProbeEntry &entry) {
  OpBuilder builder(op);
  SmallVector<Value> arguments = {LLVM::ConstantOp::create(
      builder, op.getLoc(), builder.getI64Type(), index)};
  SmallVector<Value> copies;
  for (auto [operand, layout] :
       llvm::zip_equal(op->getOpOperands(), entry.layouts)) {
    if (!layout.hasData())
      continue;
    if (deviceBuffers.contains(operand.get())) {
      arguments.push_back(copies.emplace_back(download(op, operand.get())));
      continue;
    }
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
  for (Value copy : copies)
    memref::DeallocOp::create(builder, op.getLoc(), copy);
  op.erase();
}

/// Returns the op around `probe` that no call of the runtime can stand in.
static Operation *findObstacle(DebugOp probe, ControlContext &control) {
  if (Operation *kernel = control.getKernel(probe))
    return kernel;
  // For all that MLIR knows, such an unregistered op is a symbol table too.
  for (Operation *parent = probe->getParentOp(); !isa<ModuleOp>(parent);
       parent = parent->getParentOp())
    if (parent->hasTrait<OpTrait::SymbolTable>() ||
        (!parent->getDialect() && parent->getNumRegions() == 1))
      return parent;
  return nullptr;
}

LogicalResult sonde::checkCanCall(NamedProbe &probe, ControlContext &control) {
  auto emitRefusal = [&] {
    return emitError(probe.op.getLoc())
           << "probe '" << probe.name << "' cannot call the runtime ";
  };
  if (!getEnclosingFunction(probe.op))
    return emitRefusal() << "from outside a function";
  Operation *obstacle = findObstacle(probe.op, control);
  if (!obstacle)
    return success();
  InFlightDiagnostic diag = emitRefusal()
                            << "from inside '" << obstacle->getName() << "'";
  diag.attachNote(obstacle->getLoc())
      << (control.getKernel(probe.op)
              ? "this is not host code"
              : "a call cannot see out of this op; lower it first");
  return diag;
}

bool sonde::canPassToCall(DebugOp probe, ControlContext &control) {
  return !findObstacle(probe, control) &&
         llvm::all_of(probe.getOperandTypes(),
                      [](Type type) { return getValueLayout(type).hasData(); });
}

void sonde::lowerToCalls(ModuleProbes &found) {
  for (auto [probe, entry] : llvm::zip_equal(found.probes, found.entries)) {
    for (auto [index, value] : llvm::enumerate(probe.op->getOperands())) {
      Type type = found.deviceBuffers.contains(value)
                      ? getDownloadType(value.getType())
                      : value.getType();
      entry.layouts.push_back(type ? getValueLayout(type)
                                   : record::ValueLayout());
      if (!entry.layouts.back().hasData())
        warnOfNoData(probe, index, "the host cannot read");
    }
  }
  ModuleLowering lowering(found);
  for (auto [index, probe, entry] :
       llvm::enumerate(found.probes, found.entries))
    lowering.lower(probe.op, static_cast<int64_t>(index), entry);
}
