//===- Bufferize.cpp - Bufferizes long functions in linear time -----------===//
//
// One-shot bufferization's analysis is quadratic or worse in the length of a
// function, and only loops and branches need it. So each of those moves into a
// function of its own, and the straight-line code around them gets a simple
// rule: an op may overwrite a new value that nothing else reads.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Cpu/FreeBuffers.h"
#include "Conversion/Cpu/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/RegionUtils.h"

namespace sonde::cpu {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "Conversion/Cpu/Passes.h.inc"
} // namespace sonde::cpu

using namespace mlir;
using namespace mlir::bufferization;

namespace {
class StraightLineAnalysis : public AnalysisState {
public:
  explicit StraightLineAnalysis(const BufferizationOptions &options)
      : AnalysisState(options) {}

  bool isInPlace(OpOperand &operand) const override {
    // No function writes its arguments.
    if (isa<func::CallOp>(operand.getOwner()) ||
        !bufferizesToMemoryWrite(operand))
      return true;
    Operation *producer = operand.get().getDefiningOp();
    return isa_and_nonnull<tensor::EmptyOp, AllocTensorOp,
                           DestinationStyleOpInterface>(producer) &&
           operand.get().hasOneUse() &&
           producer->getBlock() == operand.getOwner()->getBlock();
  }
};
} // namespace

static bool isTensor(Type type) { return isa<TensorType>(type); }

static bool isTensorControlFlow(Operation *op) {
  auto findTensor = [](Operation *nested) {
    return llvm::any_of(nested->getResultTypes(), isTensor)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return isa<RegionBranchOpInterface>(op) &&
         op->walk(findTensor).wasInterrupted();
}

static bool needsAnalysis(func::FuncOp function) {
  auto findObstacle = [](Operation *op) {
    auto toBuffer = dyn_cast<ToBufferOp>(op);
    return isTensorControlFlow(op) || (toBuffer && !toBuffer.getReadOnly()) ||
                   isa<ToTensorOp, MaterializeInDestinationOp>(op)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return !function.getBody().hasOneBlock() ||
         function.walk(findObstacle).wasInterrupted();
}

/// Returns true if `value` is as cheap to make again as it is to copy.
static bool isBlank(Value value) {
  auto op = value.getDefiningOp<linalg::GenericOp>();
  return value.getDefiningOp<tensor::EmptyOp>() ||
         (op && op.getNumDpsInputs() == 0 && op.getNumResults() == 1 &&
          llvm::hasSingleElement(*op.getBody()) &&
          op.getOutputs()[0].getDefiningOp<tensor::EmptyOp>());
}

/// Gives `operand` a blank tensor of its own, made at the last moment.
static void remakeBlank(OpOperand &operand) {
  if (!isBlank(operand.get()))
    return;
  Operation *blank = operand.get().getDefiningOp();
  Operation *copy = OpBuilder(operand.getOwner()).clone(*blank);
  operand.set(copy->getResult(0));
  if (blank->use_empty())
    blank->erase();
  if (auto fill = dyn_cast<linalg::GenericOp>(copy))
    remakeBlank(*fill.getDpsInitOperand(0));
}

static void outline(Operation *op, SymbolTable &symbols) {
  SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  auto function =
      func::FuncOp::create(op->getLoc(), "sonde_control",
                           FunctionType::get(op->getContext(), {}, {}));
  function.setPrivate();
  symbols.insert(function);

  Block *body = function.addEntryBlock();
  auto builder = OpBuilder::atBlockEnd(body);
  IRMapping mapping;
  SmallVector<Value> arguments;
  for (Value value : used) {
    if (matchPattern(value, m_Constant())) {
      builder.clone(*value.getDefiningOp(), mapping);
      continue;
    }
    arguments.push_back(value);
    mapping.map(value, body->addArgument(value.getType(), value.getLoc()));
  }
  func::ReturnOp::create(builder, op->getLoc(),
                         builder.clone(*op, mapping)->getResults());
  function.setType(
      builder.getFunctionType(body->getArgumentTypes(), op->getResultTypes()));

  builder.setInsertionPoint(op);
  op->replaceAllUsesWith(
      func::CallOp::create(builder, op->getLoc(), function, arguments));
  op->erase();
}

/// Marks the program's own allocations, and returns false if it hands them on
/// in ways that automatic deallocation would get wrong.
static bool markManualBuffers(ModuleOp module) {
  bool canFree = true;
  module.walk([&](Operation *op) {
    if (isa<memref::AllocOp, memref::DeallocOp>(op))
      op->setAttr(BufferizationDialect::kManualDeallocation,
                  UnitAttr::get(op->getContext()));
    if (auto function = dyn_cast<func::FuncOp>(op))
      canFree &= llvm::none_of(function.getResultTypes(),
                               llvm::IsaPred<BaseMemRefType>);
    canFree &= !isa<memref::ReallocOp>(op);
  });
  return canFree;
}

static LogicalResult bufferize(ModuleOp module) {
  OneShotBufferizationOptions options;
  options.bufferizeFunctionBoundaries = true;
  options.setFunctionBoundaryTypeConversion(LayoutMapOption::IdentityLayoutMap);
  options.allowReturnAllocsFromLoops = true;
  options.bufferAlignment = 0;
  options.memCpyFn = [](OpBuilder &builder, Location loc, Value from,
                        Value to) {
    if (isa<MemRefType>(from.getType()))
      linalg::makeMemRefCopyOp(builder, loc, from, to);
    else
      memref::CopyOp::create(builder, loc, from, to);
    return success();
  };

  BufferizationState state;
  DenseSet<Operation *> resolved;
  for (auto function : module.getOps<func::FuncOp>()) {
    for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
      if (!isTensor(type))
        continue;
      bool isExternal = function.isExternal();
      Builder builder(module);
      function.setArgAttr(index,
                          isExternal
                              ? BufferizationDialect::kBufferAccessAttrName
                              : BufferizationDialect::kWritableAttrName,
                          isExternal ? Attribute(builder.getStringAttr("read"))
                                     : builder.getBoolAttr(false));
    }
    if (needsAnalysis(function))
      continue;
    if (failed(
            insertTensorCopies(function, StraightLineAnalysis(options), state)))
      return failure();
    resolved.insert(function);
  }

  OneShotBufferizationOptions remaining = options;
  remaining.opFilter.denyOperation([&](Operation *op) {
    return resolved.contains(op) ||
           resolved.contains(op->getParentOfType<func::FuncOp>());
  });
  if (failed(insertTensorCopies(module, remaining, state)))
    return failure();
  return bufferizeModuleOp(module, options, state);
}

namespace {
struct BufferizePass : sonde::cpu::impl::BufferizePassBase<BufferizePass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
      for (Operation &op : llvm::make_early_inc_range(function.getOps()))
        if (isTensorControlFlow(&op) &&
            llvm::none_of(op.getResultTypes(), llvm::IsaPred<BaseMemRefType>))
          outline(&op, symbols);
    // CSE makes many ops share one blank tensor.
    module.walk([](DestinationStyleOpInterface op) {
      for (OpOperand &init : op.getDpsInitsMutable())
        remakeBlank(init);
    });

    bool canFree = markManualBuffers(module);
    if (failed(bufferize(module)))
      return signalPassFailure();
    if (!canFree)
      return;
    SymbolTableCollection tables;
    OpPassManager cleanup(func::FuncOp::getOperationName());
    cleanup.addPass(createBufferDeallocationSimplificationPass());
    for (auto function : module.getOps<func::FuncOp>()) {
      if (function.isExternal() ||
          succeeded(sonde::cpu::freeAtLastUses(function)))
        continue;
      if (failed(deallocateBuffersOwnershipBased(function, {}, tables)) ||
          failed(runPipeline(cleanup, function)))
        return signalPassFailure();
    }
  }
};
} // namespace
