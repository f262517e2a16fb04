//===- InsertChecks.cpp - Makes faults at run time located errors ---------===//
//
// Upstream's runtime verification prints the op and aborts. A user needs the
// line of their program, the values at fault, and an exit status.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Frames.h"
#include "Conversion/Cpu/Passes.h"
#include "Conversion/Cpu/RuntimeCalls.h"
#include "Dialect/Trace/IR/Locations.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace sonde::cpu {
#define GEN_PASS_DEF_INSERTCHECKSPASS
#include "Conversion/Cpu/Passes.h.inc"
} // namespace sonde::cpu

using namespace mlir;
using namespace sonde;
using Test = arith::CmpIPredicate;

namespace {
class Checker {
public:
  explicit Checker(ModuleOp module)
      : symbols(module), builder(module.getLoc(), module.getContext()) {}

  void check(Operation *op);

private:
  void checkIndices(Value buffer, ValueRange indices);
  void checkSlice(memref::SubViewOp op);
  void checkLoops(linalg::LinalgOp op);

  /// The message is `texts`, with one of the `numbers` between each two.
  void require(Value condition, ArrayRef<std::string> texts,
               ValueRange numbers = {});

  Value compare(Test test, Value lhs, Value rhs) {
    return builder.createOrFold<arith::CmpIOp>(test, lhs, rhs);
  }
  Value getSize(Value buffer, int64_t dim) {
    return builder.createOrFold<memref::DimOp>(buffer, dim);
  }

  SymbolTable symbols;
  ImplicitLocOpBuilder builder;
  llvm::StringMap<LLVM::GlobalOp> messages;
};
} // namespace

static std::string describePlace(Location loc) {
  Frame frame = getBestFrame(loc);
  if (frame.file.empty())
    return "sonde";
  return frame.file + ':' + std::to_string(frame.line) + ':' +
         std::to_string(frame.column);
}

void Checker::require(Value condition, ArrayRef<std::string> texts,
                      ValueRange numbers) {
  if (matchPattern(condition, m_One()))
    return;
  auto statement = trace::StatementLoc::lookup(builder.getLoc());
  std::string message =
      describePlace(statement ? statement->inTrace : builder.getLoc()) +
      ": error: " + llvm::join(texts, StringRef("\0", 1));
  if (statement)
    message +=
        '\n' + describePlace(statement->source) + ": note: traced from here";
  message += '\0';
  LLVM::GlobalOp &global = messages[message];
  if (!global) {
    OpBuilder detached(builder.getContext());
    global = LLVM::GlobalOp::create(
        detached, builder.getLoc(),
        LLVM::LLVMArrayType::get(builder.getI8Type(), message.size()),
        /*isConstant=*/true, LLVM::Linkage::Private,
        "sonde_message_" + std::to_string(messages.size()),
        builder.getStringAttr(message));
    symbols.insert(global);
  }

  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(
      scf::IfOp::create(builder, condition, /*withElseRegion=*/true)
          .elseBlock());
  Type i64 = builder.getI64Type();
  Value count = arith::ConstantIntOp::create(builder, i64, numbers.size());
  SmallVector<Value> arguments = {LLVM::AddressOfOp::create(builder, global),
                                  count, count, count};
  for (auto [index, number] : llvm::enumerate(numbers))
    arguments[2 + index] = arith::IndexCastOp::create(builder, i64, number);
  cpu::callRuntime(builder, builder.getLoc(), symbols, record::kFailSymbol,
                   arguments);
}

void Checker::checkIndices(Value buffer, ValueRange indices) {
  for (auto [dim, index] : llvm::enumerate(indices)) {
    Value size = getSize(buffer, dim);
    require(
        compare(Test::ult, index, size),
        {"index ",
         " is out of range for dimension " + std::to_string(dim) + ", of size ",
         ""},
        {index, size});
  }
}

void Checker::checkSlice(memref::SubViewOp op) {
  // The verifier has checked the rest.
  if (op->getNumOperands() == 1 && op.getSourceType().hasStaticShape())
    return;
  auto get = [&](OpFoldResult value) {
    return getValueOrCreateConstantIndexOp(builder, op.getLoc(), value);
  };
  Value zero = get(builder.getIndexAttr(0)), one = get(builder.getIndexAttr(1));
  for (auto [dim, offset, count, stride] : llvm::enumerate(
           op.getMixedOffsets(), op.getMixedSizes(), op.getMixedStrides())) {
    Value size = getSize(op.getSource(), dim);
    Value last = builder.createOrFold<arith::AddIOp>(
        get(offset),
        builder.createOrFold<arith::MulIOp>(
            builder.createOrFold<arith::SubIOp>(get(count), one), get(stride)));
    for (Value end : {get(offset), last})
      require(builder.createOrFold<arith::OrIOp>(
                  compare(Test::eq, get(count), zero),
                  compare(Test::ult, end, size)),
              {"index ",
               " of a slice is out of range for dimension " +
                   std::to_string(dim) + ", of size ",
               ""},
              {end, size});
  }
}

void Checker::checkLoops(linalg::LinalgOp op) {
  if (!op.hasDynamicShape() || !op.hasPureBufferSemantics())
    return;
  SmallVector<Value> loopSizes(op.getNumLoops());
  for (OpOperand &operand : op->getOpOperands()) {
    for (auto [dim, index] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults())) {
      auto loop = dyn_cast<AffineDimExpr>(index);
      if (!loop)
        continue;
      Value size = getSize(operand.get(), dim);
      Value &first = loopSizes[loop.getPosition()];
      if (!first)
        first = size;
      require(compare(Test::eq, first, size),
              {"sizes ", " and ", " do not agree"}, {first, size});
    }
  }
}

void Checker::check(Operation *op) {
  builder.setInsertionPoint(op);
  builder.setLoc(op->getLoc());
  TypeSwitch<Operation *>(op)
      .Case<memref::LoadOp, memref::StoreOp>(
          [&](auto op) { checkIndices(op.getMemref(), op.getIndices()); })
      .Case([&](memref::SubViewOp op) { checkSlice(op); })
      .Case([&](linalg::LinalgOp op) { checkLoops(op); })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
            arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(
          [&](auto op) {
            if (op.getType().isIntOrIndex())
              require(compare(Test::ne, op.getRhs(),
                              arith::ConstantOp::create(
                                  builder, builder.getZeroAttr(op.getType()))),
                      {"integer division by zero"});
          })
      .Case([&](cf::AssertOp op) {
        require(op.getArg(), op.getMsg().str());
        op.erase();
      });
}

namespace {
struct InsertChecksPass : cpu::impl::InsertChecksPassBase<InsertChecksPass> {
  void runOnOperation() override {
    Checker checker(getOperation());
    getOperation().walk([&](Operation *op) { checker.check(op); });
  }
};
} // namespace
