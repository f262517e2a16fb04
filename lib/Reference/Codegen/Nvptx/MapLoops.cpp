//===- MapLoops.cpp - Moves loops over elements to the device -------------===//
//
// A scatter is a nest of loops, as its steps may meet at one element. On the
// host each of its reads would be a sync.
//
//===----------------------------------------------------------------------===//

#include "Reference/Codegen/Nvptx/Buffers.h"
#include "Reference/Codegen/Nvptx/Launch.h"
#include "Reference/Codegen/Nvptx/Mapping.h"
#include "Reference/Codegen/RuntimeCalls.h"
#include "Support/Walks.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::nvptx;

namespace {
struct ElementAccess {
  Value buffer;
  ValueRange indices;
  bool writes;
};
} // namespace

/// Fails if the loop does more than compute, and load and store on the device.
static FailureOr<SmallVector<ElementAccess>> listAccesses(scf::ForOp loop) {
  SmallVector<ElementAccess> accesses;
  WalkResult result = loop.walk([&](Operation *op) {
    if (auto load = dyn_cast<memref::LoadOp>(op))
      accesses.push_back({load.getMemref(), load.getIndices(), false});
    else if (auto store = dyn_cast<memref::StoreOp>(op))
      accesses.push_back({store.getMemref(), store.getIndices(), true});
    else if (isa<linalg::LinalgOp>(op) || !codegen::onlyComputes(op))
      return WalkResult::interrupt();
    return WalkResult::advance();
  });
  if (result.wasInterrupted() || accesses.empty() ||
      !llvm::all_of(accesses, [](const ElementAccess &access) {
        return isOnDevice(access.buffer);
      }))
    return failure();
  return accesses;
}

/// Returns true if different steps of `loop` touch different elements of what
/// is written: one axis of it is always indexed by the step.
static bool isParallel(scf::ForOp loop, ArrayRef<ElementAccess> accesses) {
  auto mayAlias = [](Value lhs, Value rhs) {
    lhs = skipViews(lhs), rhs = skipViews(rhs);
    // An argument is older than any allocation in its function.
    auto isKnown = [](Value root) {
      auto argument = dyn_cast<BlockArgument>(root);
      return argument ? isa<FunctionOpInterface>(
                            argument.getOwner()->getParentOp()) &&
                            argument.getOwner()->isEntryBlock()
                      : isa<memref::AllocOp, memref::GetGlobalOp>(
                            root.getDefiningOp());
    };
    return lhs == rhs || !isKnown(lhs) || !isKnown(rhs) ||
           (!lhs.getDefiningOp<memref::AllocOp>() &&
            !rhs.getDefiningOp<memref::AllocOp>());
  };
  return llvm::all_of(accesses, [&](const ElementAccess &store) {
    if (!store.writes)
      return true;
    size_t axis = llvm::find(store.indices, loop.getInductionVar()) -
                  store.indices.begin();
    return axis < store.indices.size() &&
           llvm::all_of(
               accesses,
               [&](const ElementAccess &other) {
                 return other.buffer == store.buffer
                            ? other.indices[axis] == loop.getInductionVar()
                            : !mayAlias(other.buffer, store.buffer);
               });
  });
}

bool nvptx::mapLoop(scf::ForOp outermost) {
  FailureOr<SmallVector<ElementAccess>> accesses = listAccesses(outermost);
  if (outermost.getNumResults() > 0 || failed(accesses))
    return false;

  SmallVector<scf::ForOp> parallel;
  Box box;
  outermost.walk<WalkOrder::PreOrder>([&](scf::ForOp loop) {
    if (loop.getNumResults() == 0 && isZeroInteger(loop.getLowerBound()) &&
        isOneInteger(loop.getStep()) && loop.getStep().getType().isIndex() &&
        outermost.isDefinedOutsideOfLoop(loop.getUpperBound()) &&
        isParallel(loop, *accesses))
      parallel.push_back(loop);
  });
  ImplicitLocOpBuilder builder(outermost.getLoc(), outermost);
  for (scf::ForOp loop : parallel)
    box.sizes.push_back(builder.createOrFold<arith::MaxSIOp>(
        loop.getUpperBound(), arith::ConstantIndexOp::create(builder, 0)));

  buildLaunch(builder, box.count(builder), [&](Value thread) {
    SmallVector<Value> point = box.getPoint(builder, thread);
    outermost->moveBefore(builder.getInsertionBlock()->getTerminator());
    IRRewriter rewriter(builder.getContext());
    for (auto [loop, position] : llvm::zip_equal(parallel, point)) {
      loop.getBody()->getTerminator()->erase();
      rewriter.inlineBlockBefore(loop.getBody(), loop, position);
      loop.erase();
    }
  });
  return true;
}
