//===- DeviceModule.h - The kernels of one program --------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_NVPTX_DEVICEMODULE_H
#define SONDE_REFERENCE_CODEGEN_NVPTX_DEVICEMODULE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

namespace sonde::nvptx {

/// What a flat launch does, as a call that each of its threads makes.
struct Task {
  /// It takes the thread's block, its number in that, and the arguments.
  mlir::func::FuncOp function;
  llvm::SmallVector<mlir::Value> arguments;
  mlir::Value numBlocks;
};

/// Returns the kernel parameter that a task's argument needs: itself, itself
/// less a constant, or null.
mlir::Value getVaryingPart(mlir::Value argument);

/// A `gpu.module`, in which equal functions are shared.
class DeviceModule {
public:
  explicit DeviceModule(mlir::ModuleOp host) : host(host), hostSymbols(host) {}

  /// Builds the arguments in front of a flat launch, and leaves that in place.
  /// Emits an error if it uses what a kernel cannot.
  mlir::FailureOr<Task> outline(mlir::gpu::LaunchOp launch);

  /// Builds one launch, in which each task has a range of the blocks.
  void launch(mlir::ImplicitLocOpBuilder &builder, llvm::ArrayRef<Task> tasks);

private:
  mlir::SymbolTable &getSymbols();
  mlir::LogicalResult addCallees(mlir::Operation *function);
  /// Takes `function`, and returns it or its equal.
  mlir::Operation *share(mlir::Operation *function, llvm::StringRef prefix);

  mlir::ModuleOp host;
  mlir::SymbolTable hostSymbols;
  std::optional<mlir::SymbolTable> symbols;
  llvm::StringMap<mlir::Operation *> byText;
};

} // namespace sonde::nvptx

#endif // SONDE_REFERENCE_CODEGEN_NVPTX_DEVICEMODULE_H
