//===- MergeLaunches.cpp - Runs independent launches as one ---------------===//
//
// A launch takes microseconds however little it does, and a probe's work is
// several small steps that nothing waits for. So launches are held back in a
// short queue of waves, and each joins the first wave that comes after all that
// it depends on. A probe then rides along with the ops that follow it.
//
//===----------------------------------------------------------------------===//

#include "Reference/Codegen/Nvptx/BufferPool.h"
#include "Reference/Codegen/Nvptx/Buffers.h"
#include "Reference/Codegen/Nvptx/DeviceModule.h"
#include "Reference/Codegen/Nvptx/Launch.h"
#include "Reference/Codegen/Nvptx/Passes.h"
#include "Reference/Codegen/RuntimeCalls.h"
#include "Support/Walks.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <deque>

namespace sonde::nvptx {
#define GEN_PASS_DEF_MERGELAUNCHESPASS
#include "Reference/Codegen/Nvptx/Passes.h.inc"
} // namespace sonde::nvptx

using namespace mlir;
using namespace sonde;
using namespace sonde::nvptx;

/// A longer queue would keep buffers alive for longer.
static constexpr size_t kMaxWaves = 8, kMaxTasks = 64;
/// A kernel's parameters must fit into 4 KB.
static constexpr size_t kMaxParameters = 448;

namespace {
/// The elements of an allocation that a task may touch.
struct Access {
  bool conflictsWith(const Access &other) const {
    return (writes || other.writes) && root == other.root &&
           begin < other.end && other.begin < end;
  }

  /// Null for any buffer that other values may stand for too.
  Value root;
  bool writes = false;
  int64_t begin = 0, end = INT64_MAX;
};

struct Wave {
  SmallVector<Task> tasks;
  SmallVector<Access> accesses;
  size_t numParameters = 0;
  /// They follow the launch.
  SmallVector<memref::DeallocOp> deallocations;
};

class Scheduler {
public:
  Scheduler(DeviceModule &module, Block &block)
      : module(module), block(block), pool(block) {}

  LogicalResult run();

private:
  Access describe(Value buffer, bool writes);
  size_t findFirstFreeWave(ArrayRef<Access> accesses) const;
  LogicalResult add(gpu::LaunchOp launch);
  void emitUntil(size_t numLeft, Operation *next);

  DeviceModule &module;
  Block &block;
  BufferPool pool;
  std::deque<Wave> waves;
  DenseMap<Value, bool> escapes;
};
} // namespace

/// Returns true if a value other than a view may come to stand for `buffer`.
/// The offsets of a `memref.view` do not count from its source, so it is none.
static bool mayEscape(Value buffer) {
  return llvm::any_of(buffer.getUsers(), [](Operation *user) {
    if (isa<ViewLikeOpInterface>(user))
      return isa<memref::ViewOp>(user) || mayEscape(user->getResult(0));
    return !isa<memref::LoadOp, memref::StoreOp, memref::DimOp, memref::CopyOp,
                memref::DeallocOp, memref::ExtractAlignedPointerAsIndexOp,
                func::ReturnOp>(user);
  });
}

Access Scheduler::describe(Value buffer, bool writes) {
  Value root = skipViews(buffer);
  auto [known, isNew] = escapes.try_emplace(root);
  if (isNew)
    known->second = !root.getDefiningOp<memref::AllocOp>() || mayEscape(root);
  if (known->second)
    return {nullptr, writes};

  if (auto cast = buffer.getDefiningOp<memref::CastOp>())
    buffer = cast.getSource();
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!type || !type.hasStaticShape() ||
      !buffer.getDefiningOp<memref::SubViewOp>() ||
      type.getElementType() != getElementTypeOrSelf(root))
    return {root, writes};
  auto [strides, offset] = type.getStridesAndOffset();
  if (offset < 0 ||
      llvm::any_of(strides, [](int64_t step) { return step < 0; }))
    return {root, writes};
  int64_t last = offset;
  for (auto [size, stride] : llvm::zip_equal(type.getShape(), strides))
    last += (size - 1) * stride;
  return {root, writes, offset, last + 1};
}

size_t Scheduler::findFirstFreeWave(ArrayRef<Access> accesses) const {
  for (size_t index = waves.size(); index > 0; --index)
    for (const Access &earlier : waves[index - 1].accesses)
      for (const Access &access : accesses)
        if (access.conflictsWith(earlier))
          return index;
  return 0;
}

LogicalResult Scheduler::add(gpu::LaunchOp launch) {
  SmallVector<Access> accesses;
  launch.walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (isOnDevice(operand) && !isa<memref::DimOp>(op))
        accesses.push_back(describe(operand, !isa<memref::LoadOp>(op)));
  });
  FailureOr<Task> task = module.outline(launch);
  if (failed(task))
    return failure();

  DenseSet<Value> parameters = {task->numBlocks};
  for (Value &argument : task->arguments)
    if (Value varying = getVaryingPart(argument = pool.relocate(argument)))
      parameters.insert(varying);

  size_t index = findFirstFreeWave(accesses);
  while (index < waves.size() &&
         (waves[index].tasks.size() == kMaxTasks ||
          waves[index].numParameters + parameters.size() > kMaxParameters))
    ++index;
  Wave &wave = index < waves.size() ? waves[index] : waves.emplace_back();
  wave.tasks.push_back(std::move(*task));
  wave.accesses.append(accesses);
  wave.numParameters += parameters.size();
  emitUntil(kMaxWaves, launch);
  launch.erase();
  return success();
}

void Scheduler::emitUntil(size_t numLeft, Operation *next) {
  for (; waves.size() > numLeft; waves.pop_front()) {
    Wave &wave = waves.front();
    ImplicitLocOpBuilder builder(wave.tasks[0].function.getLoc(), next);
    module.launch(builder, wave.tasks);
    for (memref::DeallocOp op : wave.deallocations)
      op->moveBefore(next);
  }
}

/// Returns true if `op` can run before the device work that precedes it.
static bool ignoresDevice(Operation *op) {
  auto staysOnHost = [](Operation *nested) {
    bool isHostAccess = isa<memref::LoadOp, memref::StoreOp>(nested) &&
                        llvm::none_of(nested->getOperands(), isOnDevice);
    return isHostAccess || isa<memref::AllocOp>(nested) ||
           codegen::onlyComputes(nested);
  };
  return !op->hasTrait<OpTrait::IsTerminator>() &&
         !containsOp(op, std::not_fn(staysOnHost));
}

LogicalResult Scheduler::run() {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (op.hasAttr(kFlatAttrName)) {
      if (failed(add(cast<gpu::LaunchOp>(op))))
        return failure();
    } else if (auto deallocation = dyn_cast<memref::DeallocOp>(op)) {
      Value root = describe(deallocation.getMemref(), true).root;
      if (size_t index = findFirstFreeWave(Access{root, /*writes=*/true}))
        waves[index - 1].deallocations.push_back(deallocation);
    } else if (!ignoresDevice(&op)) {
      emitUntil(0, &op);
    }
  }
  pool.finish();
  return success();
}

namespace {
struct MergeLaunchesPass
    : nvptx::impl::MergeLaunchesPassBase<MergeLaunchesPass> {
  void runOnOperation() override {
    SetVector<Block *> blocks;
    getOperation().walk<WalkOrder::PreOrder>([&](gpu::LaunchOp launch) {
      if (launch->hasAttr(kFlatAttrName))
        blocks.insert(launch->getBlock());
    });
    DeviceModule module(getOperation());
    for (Block *block : blocks)
      if (failed(Scheduler(module, *block).run()))
        return signalPassFailure();
  }
};
} // namespace
