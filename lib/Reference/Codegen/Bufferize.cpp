//===- Bufferize.cpp - Bufferizes long functions in linear time -----------===//
//
// One-shot bufferization's analysis is quadratic or worse in the length of a
// function, and only loops and branches need it. So each of those moves into a
// function of its own, and the straight-line code around them gets a simple
// rule: an op may overwrite a new value that nothing else reads.
//
//===----------------------------------------------------------------------===//

#include "Reference/Codegen/FreeBuffers.h"
#include "Reference/Codegen/Passes.h"
#include "Reference/Codegen/PrepareTensors.h"
#include "Reference/Codegen/ProgramBuffers.h"
#include "Support/DeviceMemory.h"
#include "Support/Walks.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/PassManager.h"

namespace sonde::codegen {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "Reference/Codegen/Passes.h.inc"
} // namespace sonde::codegen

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

static bool needsAnalysis(func::FuncOp function) {
  auto isObstacle = [](Operation *op) {
    auto toBuffer = dyn_cast<ToBufferOp>(op);
    return sonde::codegen::isTensorControlFlow(op) ||
           (toBuffer && !toBuffer.getReadOnly()) ||
           isa<ToTensorOp, MaterializeInDestinationOp>(op);
  };
  return !function.getBody().hasOneBlock() ||
         sonde::containsOp(function, isObstacle);
}

/// Makes the tensor arguments read-only, or takes that mark off again. MLIR
/// would copy all the arguments' attributes for each one that changes.
static void markArguments(func::FuncOp function, bool isReadOnly) {
  Builder builder(function);
  NamedAttribute mark =
      function.isExternal()
          ? builder.getNamedAttr(BufferizationDialect::kBufferAccessAttrName,
                                 builder.getStringAttr("read"))
          : builder.getNamedAttr(BufferizationDialect::kWritableAttrName,
                                 builder.getBoolAttr(false));
  SmallVector<DictionaryAttr> all;
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    NamedAttrList attrs(function.getArgAttrDict(index));
    attrs.erase(mark.getName());
    if (isReadOnly && isa<TensorType>(type))
      attrs.push_back(mark);
    all.push_back(attrs.getDictionary(builder.getContext()));
  }
  function.setAllArgAttrs(all);
}

/// Only public and external functions take tensors in host memory.
static void placeOnDevice(BufferizationOptions &options) {
  options.defaultMemorySpaceFn = [](TensorType type) {
    return sonde::getGlobalMemorySpace(type.getContext());
  };
  options.functionArgTypeConverterFn =
      [convert = options.functionArgTypeConverterFn](
          auto type, Attribute space, func::FuncOp function,
          const BufferizationOptions &options) {
        bool isOnHost = function.isPublic() || function.isExternal();
        return convert(type, isOnHost ? Attribute() : space, function, options);
      };
}

static LogicalResult bufferize(ModuleOp module, bool onDevice) {
  OneShotBufferizationOptions options;
  options.bufferizeFunctionBoundaries = true;
  options.setFunctionBoundaryTypeConversion(LayoutMapOption::IdentityLayoutMap);
  if (onDevice)
    placeOnDevice(options);
  options.allowReturnAllocsFromLoops = true;
  options.bufferAlignment = 0;
  options.memCpyFn = [](OpBuilder &builder, Location loc, Value from,
                        Value to) {
    if (auto type = dyn_cast<MemRefType>(from.getType());
        type && type.getMemorySpace() ==
                    cast<BaseMemRefType>(to.getType()).getMemorySpace())
      linalg::makeMemRefCopyOp(builder, loc, from, to);
    else
      memref::CopyOp::create(builder, loc, from, to);
    return success();
  };

  BufferizationState state;
  DenseSet<Operation *> resolved;
  for (auto function : module.getOps<func::FuncOp>()) {
    markArguments(function, /*isReadOnly=*/true);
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
  auto unmark = [&](bool areExternal) {
    for (auto function : module.getOps<func::FuncOp>())
      if (function.isExternal() == areExternal)
        markArguments(function, /*isReadOnly=*/false);
  };
  unmark(/*areExternal=*/false);
  if (failed(bufferizeModuleOp(module, options, state)))
    return failure();
  unmark(/*areExternal=*/true);
  return success();
}

namespace {
struct BufferizePass : sonde::codegen::impl::BufferizePassBase<BufferizePass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    sonde::codegen::prepareTensors(module);
    sonde::codegen::ProgramBuffers program(module);
    if (failed(bufferize(module, forGpu)))
      return signalPassFailure();
    SymbolTableCollection tables;
    OpPassManager cleanup(func::FuncOp::getOperationName());
    cleanup.addPass(createBufferDeallocationSimplificationPass());
    for (auto function : module.getOps<func::FuncOp>()) {
      if (function.isExternal())
        continue;
      bool isSimple = false;
      auto insertFrees = [&] {
        isSimple = succeeded(sonde::codegen::freeAtLastUses(function));
        if (isSimple)
          return success();
        sonde::codegen::separateResults(function);
        return deallocateBuffersOwnershipBased(function, {}, tables);
      };
      if (failed(program.whileHidden(function, insertFrees)) ||
          (!isSimple && failed(runPipeline(cleanup, function))))
        return signalPassFailure();
    }
  }
};
} // namespace
