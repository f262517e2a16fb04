//===- Optimize.cpp - Runs LLVM's passes ----------------------------------===//

#include "Reference/Execution/Optimize.h"
#include "llvm/IR/CFG.h"
#include "llvm/Passes/PassBuilder.h"

using llvm::StringLiteral;
using llvm::StringRef;

/// The kernels are small loop nests that are already fused, so of LLVM's passes
/// only those that lead to vector code pay for their time.
static constexpr StringLiteral kPasses =
    "globaldce,function(early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop-mssa(loop-rotate,licm,simple-loop-unswitch),"
    "loop(indvars,loop-idiom,loop-deletion),simplifycfg,loop-vectorize,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg)";

/// The schedulers are quadratic in a block's length. Outside a loop, a long one
/// only passes descriptors around, which gains nothing from them.
static bool isTooLongToSchedule(llvm::BasicBlock &block) {
  constexpr size_t kMaxOps = 500;
  size_t count = 0;
  // One load or call of many descriptors is as many instructions.
  for (llvm::Instruction &op : block)
    count += op.getNumOperands() / 4 +
             std::max(op.getType()->getNumContainedTypes(), 1U);
  return count > kMaxOps &&
         !llvm::is_contained(llvm::successors(&block), &block);
}

llvm::Error sonde::execution::optimize(llvm::Module &module, StringRef entry,
                                       llvm::TargetMachine &machine) {
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && function.getName() != entry)
      function.setLinkage(llvm::GlobalValue::InternalLinkage);

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, kPasses))
    return error;
  passes.run(module, modules);

  for (llvm::Function &function : module) {
    if (llvm::any_of(function, isTooLongToSchedule)) {
      function.addFnAttr(llvm::Attribute::OptimizeNone);
      function.addFnAttr(llvm::Attribute::NoInline);
    }
  }
  return llvm::Error::success();
}
