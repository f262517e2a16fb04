//===- DeviceModule.cpp - The kernels of one program ----------------------===//

#include "Reference/Codegen/Nvptx/DeviceModule.h"
#include "Reference/Codegen/CanonicalText.h"
#include "Reference/Codegen/Nvptx/Buffers.h"
#include "Reference/Codegen/Nvptx/Launch.h"
#include "Reference/Codegen/RuntimeCalls.h"
#include "Reference/Kernels/Abi.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::nvptx;

/// The device's `kernels::kFailSymbol`. The first thread to fail leaves its
/// arguments where the runtime has said, and stops the device.
static constexpr const char *kFailureCode = R"(
  llvm.mlir.global external @{1}(0 : i64) {{addr_space = 1 : i32} : i64
  llvm.mlir.global internal @sonde_has_failed(0 : i32) {{addr_space = 1 : i32} : i32
  llvm.func internal @{0}(%texts: !llvm.ptr, %count: i64, %first: i64, %second: i64)
      attributes {{no_inline} {{
    %zero = llvm.mlir.constant(0 : i64) : i64
    %one = llvm.mlir.constant(1 : i32) : i32
    %flag = llvm.mlir.addressof @sonde_has_failed : !llvm.ptr<1>
    %old = llvm.atomicrmw xchg %flag, %one monotonic : !llvm.ptr<1>, i32
    %isLate = llvm.icmp "eq" %old, %one : i32
    llvm.cond_br %isLate, ^leave, ^look
  ^look:
    %slot = llvm.mlir.addressof @{1} : !llvm.ptr<1>
    %address = llvm.load %slot : !llvm.ptr<1> -> i64
    %isUnset = llvm.icmp "eq" %address, %zero : i64
    llvm.cond_br %isUnset, ^stop, ^tell
  ^tell:
    %0 = llvm.inttoptr %address : i64 to !llvm.ptr
    %1 = llvm.getelementptr %0[1] : (!llvm.ptr) -> !llvm.ptr, i64
    %2 = llvm.getelementptr %0[2] : (!llvm.ptr) -> !llvm.ptr, i64
    %3 = llvm.getelementptr %0[3] : (!llvm.ptr) -> !llvm.ptr, i64
    llvm.store volatile %texts, %0 : !llvm.ptr, !llvm.ptr
    llvm.store volatile %count, %1 : i64, !llvm.ptr
    llvm.store volatile %first, %2 : i64, !llvm.ptr
    llvm.store volatile %second, %3 : i64, !llvm.ptr
    llvm.fence seq_cst
    llvm.br ^stop
  ^stop:
    "llvm.intr.trap"() : () -> ()
    llvm.unreachable
  ^leave:
    nvvm.exit
    llvm.unreachable
  })";

SymbolTable &DeviceModule::getSymbols() {
  if (!symbols) {
    OpBuilder builder(host.getContext());
    auto module =
        gpu::GPUModuleOp::create(builder, host.getLoc(), "sonde_kernels");
    module->setAttr(kFlatAttrName, builder.getUnitAttr());
    hostSymbols.insert(module);
    host->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                  builder.getUnitAttr());
    symbols.emplace(module);
  }
  return *symbols;
}

Operation *DeviceModule::share(Operation *function, StringRef prefix) {
  Operation *&known = byText[codegen::getCanonicalText(function)];
  if (known) {
    function->erase();
    return known;
  }
  SymbolTable::setSymbolName(function, (prefix + Twine(byText.size())).str());
  getSymbols().insert(function);
  return known = function;
}

/// Only a launch can pass on an address of the host's, so a check in a function
/// that a kernel calls has no message.
static LogicalResult dropMessages(Operation *function) {
  auto drop = [](LLVM::AddressOfOp address) -> WalkResult {
    if (!address.getGlobalName().starts_with(codegen::kMessagePrefix))
      return emitError(address.getLoc())
             << "a kernel cannot use " << address.getGlobalNameAttr()
             << ", which is on the host";
    OpBuilder builder(address);
    address.replaceAllUsesWith(
        LLVM::ZeroOp::create(builder, address.getLoc(), address.getType())
            .getResult());
    address.erase();
    return success();
  };
  return failure(function->walk(drop).wasInterrupted());
}

LogicalResult DeviceModule::addCallees(Operation *function) {
  WalkResult result = function->walk([&](CallOpInterface call) -> WalkResult {
    auto name = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
    if (!name)
      return emitError(call.getLoc(), "a kernel cannot make an indirect call");
    if (getSymbols().lookup(name.getLeafReference()))
      return success();
    if (name.getLeafReference() == kernels::kFailSymbol) {
      OwningOpRef<ModuleOp> code = parseSourceString<ModuleOp>(
          llvm::formatv(kFailureCode, kernels::kFailSymbol,
                        kernels::kFailureRecordSymbol)
              .str(),
          host.getContext());
      for (Operation &op : *code->getBody())
        symbols->insert(op.clone());
      return success();
    }
    auto callee =
        hostSymbols.lookup<FunctionOpInterface>(name.getLeafReference());
    if (!callee || callee.isExternal())
      return emitError(call.getLoc())
             << "a kernel cannot call " << name << ", which is on the host";
    Operation *copy = callee->clone();
    symbols->insert(copy);
    if (failed(dropMessages(copy)))
      return failure();
    return addCallees(copy);
  });
  return failure(result.wasInterrupted());
}

static bool isConstant(Value value) {
  return matchPattern(value, m_Constant()) &&
         !value.getDefiningOp<LLVM::AddressOfOp>();
}

Value nvptx::getVaryingPart(Value argument) {
  auto sum = argument.getDefiningOp<arith::AddIOp>();
  if (sum && isConstant(sum.getRhs()))
    return sum.getLhs();
  return isConstant(argument) ? nullptr : argument;
}

FailureOr<Task> DeviceModule::outline(gpu::LaunchOp launch) {
  launch.walk([&](LLVM::AddressOfOp address) { address->moveBefore(launch); });
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(launch.getBody(), captured);
  for (Value value : captured)
    if (auto type = dyn_cast<BaseMemRefType>(value.getType());
        type && !(isOnDevice(value) && type.hasRank() &&
                  cast<MemRefType>(type).isStrided()))
      return emitError(launch.getLoc())
             << "this op runs on the GPU, which cannot read its " << type;

  Location loc = launch.getLoc();
  ImplicitLocOpBuilder outside(loc, launch);
  Task task{func::FuncOp::create(loc, "task", outside.getFunctionType({}, {})),
            {},
            launch.getGridSizeX()};
  Block *body = task.function.addEntryBlock();
  auto inside = ImplicitLocOpBuilder::atBlockEnd(loc, body);
  IRMapping mapping;
  for (Value id : {launch.getBlockIds().x, launch.getThreadIds().x})
    mapping.map(id, body->addArgument(id.getType(), loc));
  auto pass = [&](Value value) {
    task.arguments.push_back(value);
    return body->addArgument(value.getType(), loc);
  };

  for (Value value : captured) {
    auto type = dyn_cast<MemRefType>(value.getType());
    if (isConstant(value)) {
      inside.clone(*value.getDefiningOp(), mapping);
    } else if (!type) {
      mapping.map(value, pass(value));
    } else {
      SmallVector<Value> packed = packBuffer(outside, value);
      ArrayRef<Value> words = packed;
      auto takeWord = [&] { return pass(words.consume_front()); };
      // From this detour, LLVM learns that the memory is global.
      Value pointer = LLVM::IntToPtrOp::create(
          inside, inside.getType<LLVM::LLVMPointerType>(1),
          arith::IndexCastOp::create(inside, inside.getI64Type(), takeWord())
              .getResult());
      pointer = LLVM::AddrSpaceCastOp::create(
          inside, inside.getType<LLVM::LLVMPointerType>(), pointer);
      mapping.map(value, unpackBuffer(inside, type, pointer, takeWord));
    }
  }
  for (Operation &op : launch.getBody().front().without_terminator())
    inside.clone(op, mapping);
  func::ReturnOp::create(inside);
  task.function.setType(inside.getFunctionType(body->getArgumentTypes(), {}));
  task.function.setPrivate();
  // Each layer of a model would otherwise be compiled again.
  task.function->setAttr("passthrough", inside.getStrArrayAttr({"noinline"}));
  task.function->setAttr(
      "llvm.linkage",
      LLVM::LinkageAttr::get(loc.getContext(), LLVM::Linkage::Internal));

  task.function = cast<func::FuncOp>(share(task.function, "sonde_task_"));
  if (failed(addCallees(task.function)))
    return failure();
  return task;
}

void DeviceModule::launch(ImplicitLocOpBuilder &outside, ArrayRef<Task> tasks) {
  Location loc = outside.getLoc();
  ImplicitLocOpBuilder inside(loc, loc.getContext());
  auto kernel =
      gpu::GPUFuncOp::create(inside, "kernel", inside.getFunctionType({}, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                  inside.getUnitAttr());
  kernel.setKnownBlockSize(ArrayRef<int32_t>{kThreadsInBlock, 1, 1});
  Block *body = &kernel.front();
  inside.setInsertionPointToEnd(body);

  llvm::MapVector<Value, Value> parameters;
  auto pass = [&](Value value) -> Value {
    Value varying = getVaryingPart(value);
    IRMapping mapping;
    if (varying) {
      Value &parameter = parameters[varying];
      if (!parameter)
        parameter = body->addArgument(varying.getType(), loc);
      mapping.map(varying, parameter);
    }
    if (varying && varying != value)
      inside.clone(*value.getDefiningOp()->getOperand(1).getDefiningOp(),
                   mapping);
    if (varying != value)
      inside.clone(*value.getDefiningOp(), mapping);
    return mapping.lookup(value);
  };
  Value block = gpu::BlockIdOp::create(inside, gpu::Dimension::x);
  Value thread = gpu::ThreadIdOp::create(inside, gpu::Dimension::x);
  inside.setInsertionPoint(gpu::ReturnOp::create(inside, ValueRange()));
  Value end = arith::ConstantIndexOp::create(outside, 0);
  for (const Task &task : tasks) {
    Value own = inside.createOrFold<arith::SubIOp>(block, pass(end));
    end = outside.createOrFold<arith::AddIOp>(end, task.numBlocks);
    Value isOurs = arith::CmpIOp::create(inside, arith::CmpIPredicate::ult,
                                         block, pass(end));
    auto choice = scf::IfOp::create(inside, isOurs, /*withElseRegion=*/true);
    inside.setInsertionPointToStart(choice.thenBlock());
    SmallVector<Value> arguments = {own, thread};
    for (Value argument : task.arguments)
      arguments.push_back(pass(argument));
    func::CallOp::create(inside, task.function, arguments);
    inside.setInsertionPointToStart(choice.elseBlock());
  }
  kernel.setType(inside.getFunctionType(body->getArgumentTypes(), {}));

  Value one = arith::ConstantIndexOp::create(outside, 1);
  Value numThreads = arith::ConstantIndexOp::create(outside, kThreadsInBlock);
  gpu::LaunchFuncOp::create(
      outside, cast<gpu::GPUFuncOp>(share(kernel, "sonde_kernel_")),
      gpu::KernelDim3{end, one, one}, gpu::KernelDim3{numThreads, one, one},
      /*dynamicSharedMemorySize=*/Value(),
      llvm::to_vector(llvm::make_first_range(parameters)));
}
