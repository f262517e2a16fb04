//===- PrepareTensors.cpp - Readies tensor code for bufferization ---------===//

#include "Reference/Codegen/PrepareTensors.h"
#include "Support/Walks.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace sonde;

bool codegen::isTensorControlFlow(Operation *op) {
  return isa<RegionBranchOpInterface>(op) &&
         containsOp(op, [](Operation *nested) {
           return llvm::any_of(nested->getResultTypes(),
                               llvm::IsaPred<TensorType>);
         });
}

/// Returns true if `value` is as cheap to make again as it is to copy.
static bool isBlank(Value value) {
  auto op = value.getDefiningOp<linalg::GenericOp>();
  return value.getDefiningOp<tensor::EmptyOp>() ||
         (op &&
          llvm::none_of(op.getInputs().getTypes(), llvm::IsaPred<ShapedType>) &&
          op.getNumResults() == 1 && llvm::hasSingleElement(*op.getBody()) &&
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

/// Makes `operand` a new tensor with the same elements.
static void copyOperand(OpOperand &operand) {
  OpBuilder builder(operand.getOwner());
  if (auto type = dyn_cast<RankedTensorType>(operand.get().getType()))
    operand.set(bufferization::AllocTensorOp::create(
        builder, operand.getOwner()->getLoc(), type, ValueRange(),
        operand.get()));
}

/// Bufferization does not copy an output that the body never reads, even if
/// the op writes only a part of it, such as its diagonal.
static void keepUnwrittenElements(linalg::LinalgOp op) {
  for (OpOperand &init : op.getDpsInitsMutable())
    if (!op.payloadUsesValueFromOperand(&init) &&
        !op.getMatchingIndexingMap(&init).isPermutation())
      copyOperand(init);
}

void codegen::prepareTensors(ModuleOp module) {
  SymbolTable symbols(module);
  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
    for (Operation &op : llvm::make_early_inc_range(function.getOps()))
      if (isTensorControlFlow(&op) &&
          llvm::none_of(op.getResultTypes(), llvm::IsaPred<BaseMemRefType>))
        outline(&op, symbols);
  module.walk(keepUnwrittenElements);
  // CSE makes many ops share one blank tensor.
  module.walk([](DestinationStyleOpInterface op) {
    for (OpOperand &init : op.getDpsInitsMutable())
      remakeBlank(init);
  });
}
