//===- BufferPool.cpp - One allocation for a block's small buffers --------===//

#include "Reference/Codegen/Nvptx/BufferPool.h"
#include "Reference/Codegen/Nvptx/Buffers.h"
#include "Reference/Codegen/Nvptx/Launch.h"
#include "Support/DeviceMemory.h"
#include "Support/Walks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::nvptx;

/// No place is used twice, so larger buffers would waste memory.
static constexpr int64_t kMaxBytes = 8192, kAlignment = 32;

static bool isOnlyLaunchedOn(Value buffer, Block &block) {
  return llvm::all_of(buffer.getUsers(), [&](Operation *user) {
    Operation *outer = block.findAncestorOpInBlock(*user);
    // `memref.view` moves the address that the pool would replace.
    if (outer == user && isa<ViewLikeOpInterface>(user))
      return !isa<memref::ViewOp>(user) &&
             isOnlyLaunchedOn(user->getResult(0), block);
    return isa<memref::DeallocOp>(user) ||
           (outer && outer->hasAttr(kFlatAttrName));
  });
}

BufferPool::BufferPool(Block &block) {
  int64_t end = 0;
  for (auto op : block.getOps<memref::AllocOp>()) {
    MemRefType type = op.getType();
    if (isOnDevice(op) && type.hasStaticShape() &&
        type.getLayout().isIdentity() && countBytes(op, type) <= kMaxBytes &&
        isOnlyLaunchedOn(op, block)) {
      offsets[op] = end;
      end += llvm::alignTo(countBytes(op, type), kAlignment);
    }
  }
  if (offsets.empty())
    return;
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(block.front().getLoc(), &block);
  Value pool = memref::AllocOp::create(
      builder, MemRefType::get(end, builder.getI8Type(), AffineMap(),
                               getGlobalMemorySpace(builder.getContext())));
  address = memref::ExtractAlignedPointerAsIndexOp::create(builder, pool);
}

Value BufferPool::relocate(Value value) {
  auto extraction =
      value.getDefiningOp<memref::ExtractAlignedPointerAsIndexOp>();
  auto *entry = extraction ? offsets.find(skipViews(extraction.getSource()))
                           : offsets.end();
  if (entry == offsets.end())
    return value;
  ImplicitLocOpBuilder builder(value.getLoc(), extraction);
  return arith::AddIOp::create(
      builder, address, arith::ConstantIndexOp::create(builder, entry->second));
}

/// Erases the users of `op` that nothing needs, and theirs.
static void eraseDeadUsers(Operation *op) {
  for (Operation *user :
       SetVector<Operation *>(op->user_begin(), op->user_end())) {
    if (!isa<ViewLikeOpInterface, memref::ExtractAlignedPointerAsIndexOp>(user))
      continue;
    eraseDeadUsers(user);
    if (user->use_empty())
      user->erase();
  }
}

void BufferPool::finish() {
  for (Value buffer : llvm::make_first_range(offsets)) {
    Operation *allocation = buffer.getDefiningOp();
    eraseDeadUsers(allocation);
    if (buffer.hasOneUse() && isa<memref::DeallocOp>(*buffer.user_begin()))
      buffer.user_begin()->erase();
    if (buffer.use_empty())
      allocation->erase();
  }
  if (!address)
    return;
  ImplicitLocOpBuilder builder(address.getLoc(),
                               &address.getParentBlock()->back());
  memref::DeallocOp::create(builder, address.getDefiningOp()->getOperand(0));
}
