//===- UseStream.cpp - Queues device work on one stream -------------------===//
//
// Upstream's `gpu-async-region` waits at every call, branch and loop. One
// stream keeps all work in order without that, so the host has to wait only
// before it looks at a download.
//
//===----------------------------------------------------------------------===//

#include "Reference/Codegen/Nvptx/Buffers.h"
#include "Reference/Codegen/Nvptx/Launch.h"
#include "Reference/Codegen/Nvptx/Passes.h"
#include "Reference/Codegen/RuntimeCalls.h"
#include "Support/DeviceMemory.h"
#include "Support/Rewrites.h"
#include "Support/Walks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/AttrTypeSubElements.h"

namespace sonde::nvptx {
#define GEN_PASS_DEF_USESTREAMPASS
#include "Reference/Codegen/Nvptx/Passes.h.inc"
} // namespace sonde::nvptx

using namespace mlir;
using namespace sonde;
using namespace sonde::nvptx;

namespace {
class BlockLowering {
public:
  BlockLowering(Block &block, SymbolTable &symbols)
      : block(block), symbols(symbols),
        builder(block.front().getLoc(), &block.front()) {}

  LogicalResult run();

private:
  LogicalResult lower(Operation *op);
  void uploadGlobal(memref::GetGlobalOp op);
  Operation *enqueue(Operation *op);
  void waitForDownloads();
  Value getStream() {
    return LLVM::ZeroOp::create(builder,
                                builder.getType<LLVM::LLVMPointerType>());
  }

  Block &block;
  SymbolTable &symbols;
  ImplicitLocOpBuilder builder;
  bool isDownloading = false;
};
} // namespace

/// Makes a blocking op of the GPU dialect run on the default stream.
Operation *BlockLowering::enqueue(Operation *op) {
  Type token = builder.getType<gpu::AsyncTokenType>();
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(op);
  cast<gpu::AsyncOpInterface>(op).addAsyncDependency(
      UnrealizedConversionCastOp::create(builder, token, getStream())
          .getResult(0));
  return addResult(op, token);
}

void BlockLowering::waitForDownloads() {
  if (std::exchange(isDownloading, false))
    codegen::callRuntime(builder, builder.getLoc(), symbols,
                         "mgpuStreamSynchronize", getStream());
}

/// The runtime uploads each global once, and keeps it.
void BlockLowering::uploadGlobal(memref::GetGlobalOp op) {
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : op->getUses())
    if (!isa<memref::LoadOp>(use.getOwner()))
      uses.push_back(&use);
  if (uses.empty())
    return;
  builder.setInsertionPointAfter(op);
  Type i64 = builder.getI64Type();
  Type pointer = builder.getType<LLVM::LLVMPointerType>();
  MemRefType type = op.getType();
  int64_t bytes = countBytes(op, type);
  Value address = arith::IndexCastOp::create(
      builder, i64,
      memref::ExtractAlignedPointerAsIndexOp::create(builder, op.getResult()));
  Value onDevice = codegen::callRuntime(
      builder, op.getLoc(), symbols, kernels::kUploadGlobalSymbol,
      {address, arith::ConstantIntOp::create(builder, i64, bytes)}, pointer);
  Value copy = unpackBuffer(builder, type, onDevice, nullptr);
  for (OpOperand *use : uses)
    use->set(copy);
}

static bool isOwnLaunch(Operation *op, SymbolTable &symbols) {
  auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
  return launch &&
         symbols.lookup(launch.getKernelModuleName())->hasAttr(kFlatAttrName);
}

/// A terminator counts, as the next block does not know of the download.
static bool mayReadHostMemory(Operation *op) {
  return op->hasTrait<OpTrait::IsTerminator>() ||
         containsOp(op, std::not_fn(codegen::onlyComputes));
}

LogicalResult BlockLowering::lower(Operation *op) {
  bool touchesDevice = llvm::any_of(op->getOperands(), isOnDevice) ||
                       llvm::any_of(op->getResults(), isOnDevice);
  auto replace = [&](Operation *blocking) {
    op->replaceAllUsesWith(enqueue(blocking)->getResults().drop_back());
    op->erase();
    return success();
  };
  Type noToken;
  if (auto allocation = dyn_cast<memref::AllocOp>(op))
    return touchesDevice
               ? replace(gpu::AllocOp::create(
                     builder, allocation.getType(), noToken, ValueRange(),
                     allocation.getDynamicSizes(), ValueRange()))
               : success();
  if (isa<memref::DeallocOp>(op) && touchesDevice)
    return replace(gpu::DeallocOp::create(builder, noToken, ValueRange(),
                                          op->getOperand(0)));
  if (auto global = dyn_cast<memref::GetGlobalOp>(op);
      global && touchesDevice) {
    uploadGlobal(global);
    return success();
  }
  if (isOwnLaunch(op, symbols)) {
    enqueue(op);
    return success();
  }
  if (auto copy = dyn_cast<memref::CopyOp>(op);
      copy && touchesDevice && isa<MemRefType>(copy.getSource().getType())) {
    if (isOnDevice(copy.getTarget()))
      waitForDownloads();
    isDownloading = !isOnDevice(copy.getTarget());
    return replace(gpu::MemcpyOp::create(builder, noToken, ValueRange(),
                                         copy.getTarget(), copy.getSource()));
  }

  if (isDownloading && mayReadHostMemory(op))
    waitForDownloads();
  if (auto own = dyn_cast<gpu::AsyncOpInterface>(op)) {
    // The program's own blocking ops stay blocking.
    if (!own.getAsyncToken() && !isa<gpu::WaitOp>(op)) {
      enqueue(op);
      isDownloading = true;
    }
    return success();
  }
  auto load = dyn_cast<memref::LoadOp>(op);
  if (!touchesDevice || !isa<MemoryEffectOpInterface>(op) ||
      isMemoryEffectFree(op) ||
      (load && load.getMemref().getDefiningOp<memref::GetGlobalOp>()))
    return success();
  return emitError(op->getLoc()) << "cannot compile '" << op->getName()
                                 << "' on device memory for the GPU";
}

LogicalResult BlockLowering::run() {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    builder.setInsertionPoint(&op);
    builder.setLoc(op.getLoc());
    if (failed(lower(&op)))
      return failure();
  }
  return success();
}

/// Upstream lowers the GPU dialect's host ops only for plain pointers.
static void eraseMemorySpaces(ModuleOp module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](BaseMemRefType type) -> Type {
    if (!isGlobalMemory(type))
      return type;
    if (auto ranked = dyn_cast<MemRefType>(type))
      return MemRefType(MemRefType::Builder(ranked).setMemorySpace(nullptr));
    return UnrankedMemRefType::get(type.getElementType(), Attribute());
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// A launch becomes allocas where it stands, which a loop would pile up.
static void restoreStackAfter(gpu::LaunchFuncOp launch) {
  if (isa<FunctionOpInterface>(launch->getParentOp()) &&
      launch->getBlock()->isEntryBlock())
    return;
  ImplicitLocOpBuilder builder(launch.getLoc(), launch);
  Value stack = LLVM::StackSaveOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>());
  builder.setInsertionPointAfter(launch);
  LLVM::StackRestoreOp::create(builder, stack);
}

namespace {
struct UseStreamPass : nvptx::impl::UseStreamPassBase<UseStreamPass> {
  void runOnOperation() override {
    SmallVector<Block *> blocks;
    for (auto function : getOperation().getOps<FunctionOpInterface>())
      function.walk([&](Block *block) { blocks.push_back(block); });
    SymbolTable symbols(getOperation());
    for (Block *block : blocks)
      if (failed(BlockLowering(*block, symbols).run()))
        return signalPassFailure();
    getOperation().walk(restoreStackAfter);
    eraseMemorySpaces(getOperation());
  }
};
} // namespace
