//===- MapToThreads.cpp - Keeps the host off device memory ----------------===//
//
// Afterwards the host only allocates device buffers, takes views of them,
// launches work on them, and copies whole row-major ones up or down.
//
//===----------------------------------------------------------------------===//

#include "Reference/Codegen/Nvptx/Buffers.h"
#include "Reference/Codegen/Nvptx/Launch.h"
#include "Reference/Codegen/Nvptx/Mapping.h"
#include "Reference/Codegen/Nvptx/Passes.h"
#include "Support/DeviceMemory.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace sonde::nvptx {
#define GEN_PASS_DEF_MAPTOTHREADSPASS
#include "Reference/Codegen/Nvptx/Passes.h.inc"
} // namespace sonde::nvptx

using namespace mlir;
using namespace sonde;
using namespace sonde::nvptx;

template <typename OpT>
static SmallVector<OpT> listHostOps(ModuleOp module) {
  SmallVector<OpT> ops;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<gpu::LaunchOp, gpu::GPUModuleOp>(op))
      return WalkResult::skip();
    if (auto wanted = dyn_cast<OpT>(op))
      ops.push_back(wanted);
    return WalkResult::advance();
  });
  return ops;
}

/// Builds an allocation, and behind the insertion point its end.
static Value addScratch(ImplicitLocOpBuilder &builder,
                        ArrayRef<OpFoldResult> sizes, Type element,
                        bool onDevice) {
  Value buffer = memref::AllocOp::create(
      builder, sizes, element,
      onDevice ? getGlobalMemorySpace(builder.getContext()) : Attribute());
  builder.setInsertionPoint(memref::DeallocOp::create(builder, buffer));
  return buffer;
}

/// Replaces `op` by linalg copies on either side, and a plain one between them.
static void stageCopy(Operation *op, Value from, Value to) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  auto copy = [&](Value source, Value target) {
    if (source != target)
      linalg::makeMemRefCopyOp(builder, op->getLoc(), source, target);
  };
  auto getRowMajor = [&](Value buffer) {
    auto type = cast<MemRefType>(buffer.getType());
    return type.getLayout().isIdentity()
               ? buffer
               : addScratch(
                     builder,
                     memref::getMixedSizes(builder, op->getLoc(), buffer),
                     type.getElementType(), isOnDevice(buffer));
  };
  if (isOnDevice(from) && isOnDevice(to)) {
    copy(from, to);
  } else {
    Value source = getRowMajor(from), target = getRowMajor(to);
    copy(from, source);
    memref::CopyOp::create(builder, source, target);
    copy(target, to);
  }
  op->erase();
}

static void stageCopies(ModuleOp module) {
  for (auto copy : listHostOps<memref::CopyOp>(module))
    if (llvm::any_of(copy.getOperands(), isOnDevice) &&
        llvm::all_of(copy.getOperandTypes(), llvm::IsaPred<MemRefType>))
      stageCopy(copy, copy.getSource(), copy.getTarget());
  for (auto op : listHostOps<linalg::LinalgOp>(module))
    if (linalg::isaCopyOpInterface(op) &&
        isa<MemRefType>(op->getOperand(0).getType()) &&
        isOnDevice(op->getOperand(0)) != isOnDevice(op->getOperand(1)))
      stageCopy(op, op->getOperand(0), op->getOperand(1));
}

static void mapLoopsIn(Operation *op) {
  for (Region &region : op->getRegions())
    for (Operation &nested : llvm::make_early_inc_range(region.getOps()))
      if (auto loop = dyn_cast<scf::ForOp>(nested);
          !isa<gpu::LaunchOp, gpu::GPUModuleOp, linalg::LinalgOp>(nested) &&
          !(loop && mapLoop(loop)))
        mapLoopsIn(&nested);
}

static void mapLinalgOps(ModuleOp module) {
  auto isPending = [](Operation *op) {
    return llvm::any_of(op->getOperands(), isOnDevice) &&
           !op->getParentOfType<linalg::LinalgOp>();
  };
  // Fills come last, as the other ops may take their place.
  for (bool isFill : {false, true})
    for (auto op : llvm::filter_to_vector(
             listHostOps<linalg::LinalgOp>(module), [&](linalg::LinalgOp op) {
               return isPending(op) && isFill == bool(getFilling(op));
             }))
      mapLinalg(op);
}

/// A shape that is built from numbers and only read back needs no device.
static void keepOnHostIfOnlyIndexed(memref::AllocOp op) {
  if (llvm::all_of(op->getUsers(), [](Operation *user) {
        return isa<memref::LoadOp, memref::StoreOp, memref::DeallocOp>(user) &&
               !user->getParentOfType<gpu::LaunchOp>();
      }))
    op.getResult().setType(
        MemRefType::Builder(op.getType()).setMemorySpace(nullptr));
}

static void launchOneThread(ImplicitLocOpBuilder &builder,
                            function_ref<void()> buildBody) {
  buildLaunch(builder, arith::ConstantIndexOp::create(builder, 1),
              [&](Value) { buildBody(); });
}

static void mapStore(memref::StoreOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  launchOneThread(builder, [&] { builder.clone(*op); });
  op.erase();
}

static void mapLoad(memref::LoadOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value there = addScratch(builder, {}, op.getType(), /*onDevice=*/true);
  Value here = addScratch(builder, {}, op.getType(), /*onDevice=*/false);
  launchOneThread(builder, [&] {
    memref::StoreOp::create(builder, builder.clone(*op)->getResult(0), there);
  });
  memref::CopyOp::create(builder, there, here);
  op.replaceAllUsesWith(memref::LoadOp::create(builder, here).getResult());
  op.erase();
}

static void mapElementAccesses(ModuleOp module) {
  llvm::for_each(listHostOps<memref::AllocOp>(module), keepOnHostIfOnlyIndexed);
  for (auto store : listHostOps<memref::StoreOp>(module))
    if (isOnDevice(store.getMemref()))
      mapStore(store);
  SymbolTable symbols(module);
  for (auto load : listHostOps<memref::LoadOp>(module)) {
    // The host has its own copy of a constant.
    auto global = load.getMemref().getDefiningOp<memref::GetGlobalOp>();
    if (isOnDevice(load.getMemref()) &&
        !(global &&
          symbols.lookup<memref::GlobalOp>(global.getName()).getConstant()))
      mapLoad(load);
  }
}

namespace {
struct MapToThreadsPass : nvptx::impl::MapToThreadsPassBase<MapToThreadsPass> {
  void runOnOperation() override {
    stageCopies(getOperation());
    mapLoopsIn(getOperation());
    mapLinalgOps(getOperation());
    mapElementAccesses(getOperation());
  }
};
} // namespace
