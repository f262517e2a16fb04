//===- Kernel.cpp - Builds the function for one linalg op -----------------===//

#include "Reference/Codegen/Cpu/Kernel.h"
#include "Reference/Codegen/RuntimeCalls.h"
#include "Runtime/Threads.h"
#include "Support/Walks.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::cpu;

namespace {
class KernelBuilder {
public:
  KernelBuilder(linalg::LinalgOp op, LoopNest nest,
                const LLVMTypeConverter &converter);

  void buildContraction(SymbolTable &symbols);
  void buildLoops();
  Kernel finish();

private:
  Value addArgument(Value outer);
  Value import(Value outer);
  Value importInteger(OpFoldResult outer);
  Value importPointer(OpOperand &operand);
  Type getStoredType(Value buffer) const;
  Value getAddress(OpOperand &operand, ValueRange steps);
  void buildBody(ValueRange steps);

  linalg::LinalgOp op;
  LoopNest nest;
  const LLVMTypeConverter &converter;
  /// One builds in front of the op, and the other in the kernel.
  ImplicitLocOpBuilder caller, builder;
  Type i64, pointerType;
  Kernel kernel;
  Block *entry;
  IRMapping mapping;
  SmallVector<Value> pointers;
  SmallVector<SmallVector<Value>> strides;
  SmallVector<unsigned> unaliased;
};
} // namespace

static Value castTo(ImplicitLocOpBuilder &builder, Value value, Type type) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(builder, type, value).getResult(0);
}

/// Returns true if the op reaches each buffer that it writes in only that way.
static bool hasPrivateOutputs(linalg::LinalgOp op) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(op->getRegions(), captured);
  SmallVector<Value> buffers;
  for (Value value :
       llvm::concat<const Value>(llvm::to_vector(op->getOperands()), captured))
    if (isa<BaseMemRefType>(value.getType()))
      buffers.push_back(skipViews(value));
  return llvm::all_of(op.getDpsInits(), [&](Value output) {
    auto written = skipViews(output).getDefiningOp<memref::AllocOp>();
    return written && llvm::count(buffers, written.getResult()) == 1 &&
           llvm::all_of(buffers, [&](Value other) {
             // Calls and branches could hand back the same buffer, but only
             // once it has been given to them.
             Operation *producer = other.getDefiningOp();
             if (!producer)
               return other.getParentBlock() == written->getBlock() ||
                      isa<FunctionOpInterface>(
                          other.getParentBlock()->getParentOp());
             return isa<memref::AllocOp, memref::GetGlobalOp>(producer) ||
                    (producer->getBlock() == written->getBlock() &&
                     producer->isBeforeInBlock(written));
           });
  });
}

KernelBuilder::KernelBuilder(linalg::LinalgOp op, LoopNest nest,
                             const LLVMTypeConverter &converter)
    : op(op), nest(std::move(nest)), converter(converter),
      caller(op.getLoc(), op), builder(op.getLoc(), op.getContext()),
      i64(builder.getI64Type()),
      pointerType(LLVM::LLVMPointerType::get(op.getContext())) {
  kernel.function = LLVM::LLVMFuncOp::create(
      builder, "sonde_kernel",
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(op.getContext()), {}),
      LLVM::Linkage::Internal);
  entry = kernel.function->addEntryBlock(builder);
  builder.setInsertionPointToEnd(entry);
  for (OpOperand &operand : op->getOpOperands())
    pointers.push_back(op.isScalar(&operand) ? import(operand.get())
                                             : importPointer(operand));
}

Value KernelBuilder::addArgument(Value outer) {
  kernel.arguments.push_back(outer);
  return entry->addArgument(outer.getType(), op.getLoc());
}

/// Floats stay arguments, so that ops which differ only in them share a kernel.
Value KernelBuilder::import(Value outer) {
  if (outer.getType().isIntOrIndex() && matchPattern(outer, m_Constant()))
    return builder.clone(*outer.getDefiningOp())->getResult(0);
  Type passed = converter.convertType(outer.getType());
  return castTo(builder, addArgument(castTo(caller, outer, passed)),
                outer.getType());
}

Value KernelBuilder::importInteger(OpFoldResult outer) {
  if (std::optional<int64_t> known = getConstantIntValue(outer))
    return arith::ConstantIntOp::create(builder, i64, *known);
  return addArgument(
      arith::IndexCastOp::create(caller, i64, cast<Value>(outer)));
}

/// LLVM does not vectorize loads and stores of `i1`.
Type KernelBuilder::getStoredType(Value buffer) const {
  Type element = getElementTypeOrSelf(buffer);
  return element.isInteger(1) ? IntegerType::get(element.getContext(), 8)
                              : converter.convertType(element);
}

Value KernelBuilder::importPointer(OpOperand &operand) {
  Value address =
      memref::ExtractAlignedPointerAsIndexOp::create(caller, operand.get());
  Value pointer = LLVM::IntToPtrOp::create(
      caller, pointerType,
      arith::IndexCastOp::create(caller, i64, address).getResult());
  if (OpFoldResult offset = nest.offsets[operand.getOperandNumber()];
      !isZeroInteger(offset))
    pointer = LLVM::GEPOp::create(
        caller, pointerType, getStoredType(operand.get()), pointer,
        ValueRange(arith::IndexCastOp::create(
            caller, i64,
            getValueOrCreateConstantIndexOp(caller, op.getLoc(), offset))));
  if (op.isDpsInit(&operand) && hasPrivateOutputs(op))
    unaliased.push_back(entry->getNumArguments());
  return addArgument(pointer);
}

void KernelBuilder::buildContraction(SymbolTable &symbols) {
  SmallVector<Value> fields;
  for (const LoopNest::Loop &loop : nest.loops) {
    fields.push_back(importInteger(loop.size));
    for (OpFoldResult stride : loop.strides)
      fields.push_back(importInteger(stride));
  }
  auto getConstant = [&](size_t number) {
    return importInteger(builder.getIndexAttr(number));
  };
  Value table = LLVM::AllocaOp::create(builder, pointerType, i64,
                                       getConstant(fields.size()));
  for (auto [index, field] : llvm::enumerate(fields))
    LLVM::StoreOp::create(builder, field,
                          LLVM::GEPOp::create(builder, pointerType, i64, table,
                                              ValueRange(getConstant(index))));
  codegen::callRuntime(builder, op.getLoc(), symbols,
                       getStoredType(op->getOperand(0)).isF32()
                           ? kernels::kContractF32Symbol
                           : kernels::kContractF64Symbol,
                       {pointers[0], pointers[1], pointers[2], table,
                        getConstant(nest.loops.size())});
}

Value KernelBuilder::getAddress(OpOperand &operand, ValueRange steps) {
  unsigned number = operand.getOperandNumber();
  Value address = pointers[number];
  for (auto [loop, step, loopStrides] :
       llvm::zip_equal(nest.loops, steps, strides))
    if (!isZeroInteger(loop.strides[number]))
      address = LLVM::GEPOp::create(
          builder, pointerType, getStoredType(operand.get()), address,
          ValueRange(arith::MulIOp::create(builder, step, loopStrides[number],
                                           arith::IntegerOverflowFlags::nsw)),
          LLVM::GEPNoWrapFlags::inbounds);
  return address;
}

void KernelBuilder::buildBody(ValueRange steps) {
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    BlockArgument element = op.getMatchingBlockArgument(operand);
    if (element.use_empty())
      continue;
    Value value = pointers[operand->getOperandNumber()];
    if (!op.isScalar(operand)) {
      value = LLVM::LoadOp::create(builder, getStoredType(operand->get()),
                                   getAddress(*operand, steps));
      if (element.getType().isInteger(1))
        value = arith::TruncIOp::create(builder, builder.getI1Type(), value);
    }
    mapping.map(element, castTo(builder, value, element.getType()));
  }
  for (Operation &nested : op.getBlock()->without_terminator())
    builder.clone(nested, mapping);
  for (auto [output, result] :
       llvm::zip_equal(op.getDpsInitsMutable(),
                       op.getBlock()->getTerminator()->getOperands())) {
    Value value = mapping.lookup(result);
    Type stored = getStoredType(output.get());
    if (value.getType().isInteger(1))
      value = arith::ExtUIOp::create(builder, stored, value);
    LLVM::StoreOp::create(builder, castTo(builder, value, stored),
                          getAddress(output, steps));
  }

  builder.getBlock()->walk([&](linalg::IndexOp index) {
    ImplicitLocOpBuilder before(index.getLoc(), index);
    Value position = arith::ConstantIndexOp::create(before, 0);
    for (auto [loop, step] : llvm::zip_equal(nest.loops, steps))
      if (loop.dim == index.getDim())
        position =
            arith::IndexCastOp::create(before, before.getIndexType(), step);
    index.replaceAllUsesWith(position);
    index.erase();
  });
}

void KernelBuilder::buildLoops() {
  nest.chooseInnermost();
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(op->getRegions(), captured);
  for (Value value : captured)
    mapping.map(value, import(value));

  // Each op of the body, load and store counts as one unit of work.
  OpFoldResult zero = builder.getIndexAttr(0);
  Value cost = arith::ConstantIndexOp::create(
      caller, op.getBlock()->getOperations().size() + op->getNumOperands());
  SmallVector<Value> starts, ends;
  for (const LoopNest::Loop &loop : nest.loops) {
    starts.push_back(importInteger(zero));
    ends.push_back(importInteger(loop.size));
    strides.push_back(
        llvm::map_to_vector(loop.strides, [&](OpFoldResult stride) {
          return importInteger(stride);
        }));
    if (ends.size() > 1)
      cost = caller.createOrFold<arith::MulIOp>(
          cost,
          getValueOrCreateConstantIndexOp(caller, op.getLoc(), loop.size));
  }
  if (!nest.loops.empty() && nest.loops[0].isParallel && !unaliased.empty()) {
    OpFoldResult count = nest.loops[0].size;
    auto known = getConstantIntValues({count, cost});
    kernel.isThreaded =
        !known || (*known)[0] * (*known)[1] >= runtime::kMinThreadedWork;
    if (kernel.isThreaded) {
      auto addInteger = [&](OpFoldResult value) {
        return addArgument(arith::IndexCastOp::create(
            caller, i64,
            getValueOrCreateConstantIndexOp(caller, op.getLoc(), value)));
      };
      starts[0] = addInteger(count);
      ends[0] = addInteger(cost);
    }
  }

  SmallVector<Value> ones(ends.size(), importInteger(builder.getIndexAttr(1)));
  scf::buildLoopNest(builder, op.getLoc(), starts, ends, ones,
                     [&](OpBuilder &nested, Location, ValueRange steps) {
                       OpBuilder::InsertionGuard guard(builder);
                       builder.restoreInsertionPoint(
                           nested.saveInsertionPoint());
                       buildBody(steps);
                     });
}

Kernel KernelBuilder::finish() {
  LLVM::ReturnOp::create(builder, ValueRange());
  kernel.function->setFunctionType(
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(op.getContext()),
                                  llvm::to_vector(entry->getArgumentTypes())));
  for (unsigned argument : unaliased)
    kernel.function->setArgAttr(argument,
                                LLVM::LLVMDialect::getNoAliasAttrName(),
                                builder.getUnitAttr());
  return std::move(kernel);
}

/// Returns true if the op adds the products of two arrays to a third, in a type
/// that BLAS has.
static bool isBlasContraction(linalg::LinalgOp op) {
  Block *body = op.getBlock();
  if (op.getNumDpsInputs() != 2 || op.getNumDpsInits() != 1 ||
      op.getNumReductionLoops() == 0 || body->getNumArguments() != 3 ||
      !llvm::all_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>) ||
      !isa<Float32Type, Float64Type>(body->getArgument(0).getType()))
    return false;
  auto takes = [](Operation *op, Value lhs, Value rhs) {
    return llvm::is_contained(op->getOperands(), lhs) &&
           llvm::is_contained(op->getOperands(), rhs);
  };
  auto product = dyn_cast<arith::MulFOp>(body->front());
  auto sum = body->back().getOperand(0).getDefiningOp<arith::AddFOp>();
  return product && sum && body->getOperations().size() == 3 &&
         takes(product, body->getArgument(0), body->getArgument(1)) &&
         takes(sum, product, body->getArgument(2)) &&
         op.getIndexingMapsArray().back().isProjectedPermutation();
}

Kernel sonde::cpu::buildKernel(linalg::LinalgOp op, LoopNest nest,
                               const LLVMTypeConverter &converter,
                               SymbolTable &symbols) {
  KernelBuilder builder(op, std::move(nest), converter);
  if (isBlasContraction(op))
    builder.buildContraction(symbols);
  else
    builder.buildLoops();
  return builder.finish();
}
