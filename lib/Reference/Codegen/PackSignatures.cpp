//===- PackSignatures.cpp - Passes long signatures in memory --------------===//
//
// LLVM's time is quadratic in the number of values that are alive at once, and
// all of a call's are. A packed function takes two pointers instead, to its
// arguments and to room for its results. Each value is loaded at its first use,
// and stored as soon as it is made.
//
//===----------------------------------------------------------------------===//

#include "Reference/Codegen/Passes.h"
#include "Support/Signature.h"
#include "Support/SymbolUsers.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace sonde::codegen {
#define GEN_PASS_DEF_PACKSIGNATURESPASS
#include "Reference/Codegen/Passes.h.inc"
} // namespace sonde::codegen

using namespace mlir;

/// Returns 0 for a type that is not passed in memory.
static int64_t countWords(Type type) {
  if (auto buffer = dyn_cast<MemRefType>(type))
    return buffer.getMemorySpace() ? 0 : 3 + 2 * buffer.getRank();
  return type.isIndex() ||
         (type.isIntOrFloat() && type.getIntOrFloatBitWidth() <= 64);
}

static bool isWorthPacking(func::FuncOp function, ArrayRef<Operation *> users) {
  constexpr size_t kMaxUnpacked = 32;
  auto hasWords = [](Type type) { return countWords(type) > 0; };
  return function.isPrivate() && !function.isExternal() &&
         function.getNumArguments() + function.getNumResults() > kMaxUnpacked &&
         llvm::all_of(function.getArgumentTypes(), hasWords) &&
         llvm::all_of(function.getResultTypes(), hasWords) &&
         llvm::all_of(users, llvm::IsaPred<func::CallOp>);
}

/// Returns the first op of `block` that uses `value`, or null if other blocks
/// use it too.
static Operation *findFirstUser(Value value, Block *block) {
  Operation *first = nullptr;
  for (Operation *user : value.getUsers()) {
    Operation *ancestor = block->findAncestorOpInBlock(*user);
    if (!ancestor)
      return nullptr;
    if (!first || ancestor->isBeforeInBlock(first))
      first = ancestor;
  }
  return first;
}

namespace {
/// Values that lie one after another in memory, each in whole 64-bit words.
class Words {
public:
  Words(Value start, const LLVMTypeConverter &converter)
      : start(start), converter(converter) {}

  /// Replaces `values`, which `fallback` may use, by loads at their first uses.
  void load(ValueRange values, Operation *fallback);
  /// Stores `values` where they are made, or else in front of `user`.
  void store(ValueRange values, Operation *user);

private:
  Value takeAddress(ImplicitLocOpBuilder &builder, Type type) {
    auto address =
        LLVM::GEPOp::create(builder, start.getType(), builder.getI64Type(),
                            start, ArrayRef<LLVM::GEPArg>{next});
    next += countWords(type);
    return address;
  }

  Value start;
  const LLVMTypeConverter &converter;
  int32_t next = 0;
};
} // namespace

static Value castTo(ImplicitLocOpBuilder &builder, Type type, Value value) {
  return UnrealizedConversionCastOp::create(builder, type, value).getResult(0);
}

void Words::load(ValueRange values, Operation *fallback) {
  // Each op that is added makes the block's order slow to ask for.
  SmallVector<Operation *> users =
      llvm::map_to_vector(values, [&](Value value) {
        return findFirstUser(value, fallback->getBlock());
      });
  for (auto [value, user] : llvm::zip_equal(values, users)) {
    ImplicitLocOpBuilder builder(value.getLoc(), user ? user : fallback);
    Type type = value.getType();
    Value address = takeAddress(builder, type);
    Value loaded =
        LLVM::LoadOp::create(builder, converter.convertType(type), address);
    value.replaceAllUsesWith(castTo(builder, type, loaded));
  }
}

void Words::store(ValueRange values, Operation *user) {
  for (Value value : values) {
    ImplicitLocOpBuilder builder(value.getLoc(), user);
    if (value.getDefiningOp() && value.getParentBlock() == user->getBlock())
      builder.setInsertionPointAfterValue(value);
    Type type = value.getType();
    Value stored = castTo(builder, converter.convertType(type), value);
    LLVM::StoreOp::create(builder, stored, takeAddress(builder, type));
  }
}

static void packFunction(func::FuncOp function,
                         const LLVMTypeConverter &converter) {
  Block &entry = function.front();
  unsigned numOld = entry.getNumArguments();
  Type pointer = LLVM::LLVMPointerType::get(function.getContext());
  Value arguments = entry.addArgument(pointer, function.getLoc());
  Value results = entry.addArgument(pointer, function.getLoc());
  for (auto end : function.getOps<func::ReturnOp>()) {
    Words(results, converter).store(end.getOperands(), end);
    end->setOperands({});
  }
  Words(arguments, converter)
      .load(entry.getArguments().take_front(numOld), &entry.front());
  entry.eraseArguments(0, numOld);
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  function.setFunctionType(
      FunctionType::get(function.getContext(), {pointer, pointer}, {}));
}

/// Returns memory for values of `types`, and adds its buffer to `buffers`.
static Value allocateWords(Block *block, Location loc, TypeRange types,
                           SmallVectorImpl<Value> &buffers) {
  int64_t count = 0;
  for (Type type : types)
    count += countWords(type);
  auto builder = ImplicitLocOpBuilder::atBlockBegin(loc, block);
  Type i64 = builder.getI64Type();
  Value buffer = memref::AllocOp::create(builder, MemRefType::get(count, i64));
  Value address = arith::IndexCastOp::create(
      builder, i64,
      memref::ExtractAlignedPointerAsIndexOp::create(builder, buffer));
  Value start = LLVM::IntToPtrOp::create(
      builder, LLVM::LLVMPointerType::get(loc.getContext()), address);
  buffers.push_back(buffer);
  return start;
}

static void packCall(func::CallOp call, const LLVMTypeConverter &converter,
                     SmallVectorImpl<Value> &buffers) {
  Block *block = call->getBlock();
  Value arguments =
      allocateWords(block, call.getLoc(), call.getOperandTypes(), buffers);
  Value results =
      allocateWords(block, call.getLoc(), call.getResultTypes(), buffers);
  Words(arguments, converter).store(call.getOperands(), call);
  Words(results, converter).load(call.getResults(), call->getNextNode());
  OpBuilder builder(call);
  func::CallOp::create(builder, call.getLoc(), call.getCallee(), TypeRange(),
                       {arguments, results});
  call.erase();
}

namespace {
struct PackSignaturesPass
    : sonde::codegen::impl::PackSignaturesPassBase<PackSignaturesPass> {
  void runOnOperation() override {
    sonde::SymbolUsers users(getOperation());
    LLVMTypeConverter converter(&getContext());
    SmallVector<func::FuncOp> functions = llvm::filter_to_vector(
        getOperation().getOps<func::FuncOp>(), [&](func::FuncOp function) {
          return function->hasAttr(sonde::kPackedAttrName) ||
                 isWorthPacking(function, users.get(function));
        });
    SmallVector<Value> buffers;
    for (func::FuncOp function : functions)
      for (Operation *call : users.get(function))
        packCall(cast<func::CallOp>(call), converter, buffers);
    for (func::FuncOp function : functions)
      packFunction(function, converter);
    // Only now is the last load of each block in place.
    for (Value buffer : buffers) {
      OpBuilder builder(buffer.getParentBlock()->getTerminator());
      memref::DeallocOp::create(builder, buffer.getLoc(), buffer);
    }
  }
};
} // namespace
