//===- OutlineKernels.cpp - Turns linalg ops into calls -------------------===//
//
// LLVM's time goes into loops, and a model repeats the same few of them. Ops
// with equal kernels therefore share one.
//
//===----------------------------------------------------------------------===//

#include "Reference/Codegen/CanonicalText.h"
#include "Reference/Codegen/Cpu/Kernel.h"
#include "Reference/Codegen/Cpu/Passes.h"
#include "Reference/Codegen/RuntimeCalls.h"
#include "Support/Walks.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace sonde::cpu {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "Reference/Codegen/Cpu/Passes.h.inc"
} // namespace sonde::cpu

using namespace mlir;
using namespace sonde;
using namespace sonde::cpu;
using LLVM::LLVMFuncOp;

static LLVMFuncOp addFunction(ImplicitLocOpBuilder &builder,
                              SymbolTable &symbols, const Twine &name,
                              ArrayRef<Type> parameters) {
  builder.clearInsertionPoint();
  auto function = LLVMFuncOp::create(
      builder, name.str(),
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(builder.getContext()),
                                  parameters),
      LLVM::Linkage::Internal);
  symbols.insert(function);
  builder.setInsertionPointToEnd(function.addEntryBlock(builder));
  return function;
}

/// Returns a function that hands a threaded kernel to the runtime.
static LLVMFuncOp addLauncher(LLVMFuncOp kernel, SymbolTable &symbols) {
  ImplicitLocOpBuilder builder(kernel.getLoc(), kernel.getContext());
  Type i64 = builder.getI64Type();
  Type pointer = LLVM::LLVMPointerType::get(kernel.getContext());
  ArrayRef<Type> shared = kernel.getArgumentTypes().drop_back(2);
  Type closureType =
      LLVM::LLVMStructType::getLiteral(kernel.getContext(), shared);
  auto getField = [&](Value closure, size_t index) {
    return LLVM::GEPOp::create(
        builder, pointer, closureType, closure,
        ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(index)});
  };

  LLVMFuncOp task = addFunction(builder, symbols, kernel.getName() + "_task",
                                {pointer, i64, i64});
  SmallVector<Value> arguments;
  for (auto [index, type] : llvm::enumerate(shared))
    arguments.push_back(LLVM::LoadOp::create(
        builder, type, getField(task.getArgument(0), index)));
  llvm::append_range(arguments, task.getArguments().take_back(2));
  LLVM::CallOp::create(builder, kernel, arguments);
  LLVM::ReturnOp::create(builder, ValueRange());

  LLVMFuncOp launcher =
      addFunction(builder, symbols, kernel.getName() + "_launch",
                  kernel.getArgumentTypes());
  Value closure = LLVM::AllocaOp::create(
      builder, pointer, closureType, LLVM::ConstantOp::create(builder, i64, 1));
  for (size_t index = 0; index < shared.size(); ++index)
    LLVM::StoreOp::create(builder, launcher.getArgument(index),
                          getField(closure, index));
  arguments = {LLVM::AddressOfOp::create(builder, task), closure};
  llvm::append_range(arguments, launcher.getArguments().take_back(2));
  codegen::callRuntime(builder, kernel.getLoc(), symbols,
                       kernels::kParallelForSymbol, arguments);
  LLVM::ReturnOp::create(builder, ValueRange());
  return launcher;
}

/// A kernel may run the body in any order, and on any thread.
static bool canReorder(linalg::LinalgOp op) {
  return !containsOp(op.getBlock(), [](Operation *nested) {
    return isa<linalg::LinalgOp>(nested) ||
           !(isa<memref::LoadOp>(nested) || codegen::onlyComputes(nested));
  });
}

namespace {
struct OutlineKernelsPass
    : cpu::impl::OutlineKernelsPassBase<OutlineKernelsPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    LLVMTypeConverter converter(&getContext());
    llvm::StringMap<LLVMFuncOp> byText;
    getOperation().walk<WalkOrder::PreOrder>([&](linalg::LinalgOp op) {
      // What is left becomes plain loops.
      std::optional<LoopNest> nest =
          canReorder(op) ? LoopNest::get(op) : std::nullopt;
      if (!nest)
        return WalkResult::skip();
      Kernel kernel = buildKernel(op, *nest, converter, symbols);
      LLVMFuncOp &callee = byText[codegen::getCanonicalText(*kernel.function)];
      if (!callee) {
        callee = kernel.function.release();
        callee.setName("sonde_kernel_" + std::to_string(byText.size()));
        symbols.insert(callee);
        if (kernel.isThreaded)
          callee = addLauncher(callee, symbols);
      }
      OpBuilder builder(op);
      LLVM::CallOp::create(builder, op.getLoc(), callee, kernel.arguments);
      op.erase();
      return WalkResult::skip();
    });
  }
};
} // namespace
