//===- MlirVersions.h - What differs between MLIR 21 and 22 -----*- C++ -*-===//
//
// No other file tests the version.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_SUPPORT_MLIRVERSIONS_H
#define SONDE_SUPPORT_MLIRVERSIONS_H

#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Config/llvm-config.h"

namespace sonde::compat {

template <typename Function>
auto onScopeExit(Function function) {
#if LLVM_VERSION_MAJOR >= 22
  return llvm::scope_exit(std::move(function));
#else
  return llvm::make_scope_exit(std::move(function));
#endif
}

/// In MLIR 21, creating an `ExecutionEngine` has run them.
template <typename Engine>
void runConstructors([[maybe_unused]] Engine &engine) {
#if LLVM_VERSION_MAJOR >= 22
  engine.initialize();
#endif
}

/// `Op::create`, for the kinds of `arith.constant`. In MLIR 21 they inherit one
/// that takes 0 for a null attribute.
template <typename Op, typename Builder, typename... Args>
Op create(Builder &builder, Args... args) {
#if LLVM_VERSION_MAJOR >= 22
  return Op::create(builder, args...);
#else
  return builder.template create<Op>(args...);
#endif
}

/// For each operand that `branch` or one of its terminators forwards, the block
/// arguments and results that may receive it.
inline auto getForwardedOperands(mlir::RegionBranchOpInterface branch) {
  llvm::DenseMap<mlir::OpOperand *, llvm::SmallVector<mlir::Value>> mapping;
#if LLVM_VERSION_MAJOR >= 22
  branch.getSuccessorOperandInputMapping(mapping);
#else
  auto add = [&](mlir::RegionBranchPoint from, auto getOperands) {
    llvm::SmallVector<mlir::RegionSuccessor> successors;
    branch.getSuccessorRegions(from, successors);
    for (mlir::RegionSuccessor successor : successors) {
      mlir::OperandRange operands = getOperands(successor);
      for (auto [index, input] :
           llvm::enumerate(successor.getSuccessorInputs()))
        if (index < operands.size())
          mapping[operands.getBase() + index].push_back(input);
    }
  };
  add(mlir::RegionBranchPoint::parent(),
      [&](auto to) { return branch.getEntrySuccessorOperands(to); });
  for (mlir::Region &region : branch->getRegions())
    for (mlir::Block &block : region)
      if (auto end =
              llvm::dyn_cast_or_null<mlir::RegionBranchTerminatorOpInterface>(
                  block.empty() ? nullptr : &block.back()))
        add(region, [&](auto to) { return end.getSuccessorOperands(to); });
#endif
  return mapping;
}

} // namespace sonde::compat

#endif // SONDE_SUPPORT_MLIRVERSIONS_H
