//===- DebugToCalls.cpp - Lowers probes to calls of the runtime -----------===//

#include "Conversion/DebugToCalls/DebugToCalls.h"
#include "Analysis/Plan/PlanJson.h"
#include "Conversion/DebugToCalls/Calls.h"
#include "Conversion/DebugToCalls/ValueLayout.h"
#include "Dialect/Trace/Transforms/Snapshots.h"
#include "Support/DeviceMemory.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::flow;
using namespace sonde::plan;
using namespace sonde::debug_to_calls;
using namespace sonde::lower_debug;
using trace::DebugOp;

/// One for each of a probe's values.
using Layouts = std::vector<ValueLayout>;

static std::string encodePlan(ArrayRef<ProbeInfo> probes,
                              ArrayRef<Layouts> layouts) {
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::json::OStream json(os);
  auto printField = [&](StringRef key, const auto &field) {
    printUnlessBlank(json, key, field);
  };
  json.array([&] {
    for (size_t probe = 0; probe < probes.size(); ++probe) {
      auto addLayout = [&](size_t value) {
        forEachLayoutField(layouts[probe][value], printField);
      };
      json.object([&] { printProbe(json, probes[probe], addLayout); });
    }
  });
  return text;
}

namespace {
/// Lowers the probes of one module, which share one plan.
class ModuleLowering {
public:
  ModuleLowering(ModuleProbes &found, const std::string &planText);

  void lower(DebugOp op, int64_t index, const Layouts &layouts);

private:
  func::FuncOp getHelper(TypeRange types);
  Value buildDescriptor(OpBuilder &builder, Value value);

  const DenseSet<Value> &deviceBuffers;
  Location loc;
  SymbolTable symbols;
  LLVM::LLVMPointerType pointerType;
  /// An unranked memref: its rank, and a pointer to its descriptor.
  LLVM::LLVMStructType descriptorType;
  LLVM::GlobalOp plan, state;
  DenseMap<FunctionType, func::FuncOp> helpers;
};
} // namespace

ModuleLowering::ModuleLowering(ModuleProbes &found, const std::string &planText)
    : deviceBuffers(found.deviceBuffers), loc(found.module.getLoc()),
      symbols(found.module),
      pointerType(LLVM::LLVMPointerType::get(loc.getContext())) {
  OpBuilder builder(loc.getContext());
  Type i64 = builder.getI64Type();
  descriptorType = LLVM::LLVMStructType::getLiteral(builder.getContext(),
                                                    {i64, pointerType});

  std::string text = planText + '\0';
  plan = LLVM::GlobalOp::create(
      builder, loc, LLVM::LLVMArrayType::get(builder.getI8Type(), text.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, "sonde_probes",
      builder.getStringAttr(text));
  state = LLVM::GlobalOp::create(builder, loc, i64, /*isConstant=*/false,
                                 LLVM::Linkage::Private, "sonde_state",
                                 builder.getI64IntegerAttr(0), /*alignment=*/8);
  symbols.insert(plan);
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
      loc, (kProbeHelperPrefix + Twine(helpers.size())).str(), type);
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
  Value planAddress = LLVM::AddressOfOp::create(builder, loc, plan);
  callRuntime(builder, loc, symbols, kHitSymbol,
              {stateAddress, planAddress, helper.getArgument(0), array});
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

void ModuleLowering::lower(DebugOp op, int64_t index, const Layouts &layouts) {
  OpBuilder builder(op);
  SmallVector<Value> arguments = {LLVM::ConstantOp::create(
      builder, op.getLoc(), builder.getI64Type(), index)};
  SmallVector<Value> copies;
  for (auto [operand, layout] : llvm::zip_equal(op->getOpOperands(), layouts)) {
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

LogicalResult debug_to_calls::checkCanCall(NamedProbe &probe,
                                           ControlContext &control) {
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

bool debug_to_calls::canCall(DebugOp probe, ControlContext &control) {
  return !findObstacle(probe, control);
}

void debug_to_calls::lowerToCalls(ModuleProbes &found) {
  std::vector<Layouts> layouts;
  for (NamedProbe &probe : found.probes) {
    Layouts &own = layouts.emplace_back();
    for (auto [index, value] : llvm::enumerate(probe.op->getOperands())) {
      Type type = found.deviceBuffers.contains(value)
                      ? getDownloadType(value.getType())
                      : value.getType();
      own.push_back(type ? getValueLayout(type) : ValueLayout());
      if (!own.back().hasData())
        warnOfNoData(probe, index, "the host cannot read");
    }
  }

  ModuleLowering lowering(found, encodePlan(found.infos, layouts));
  for (auto [index, probe] : llvm::enumerate(found.probes))
    lowering.lower(probe.op, static_cast<int64_t>(index), layouts[index]);
}
