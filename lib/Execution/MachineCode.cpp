//===- MachineCode.cpp - Steps from a program to machine code -------------===//

#include "Execution/MachineCode.h"
#include "Execution/MainFunction.h"
#include "Execution/Progress.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/IR/CFG.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace sonde;

namespace {
struct StageReporter : PassInstrumentation {
  explicit StageReporter(Progress &progress) : progress(progress) {}

  void runBeforePass(Pass *pass, Operation *) override {
    progress.setStage(pass->getArgument());
  }

  Progress &progress;
};
} // namespace

LogicalResult
sonde::lowerToLlvm(func::FuncOp entry, ArrayRef<launch::Port> ports,
                   function_ref<void(OpPassManager &)> addPipeline,
                   Progress &progress) {
  Operation *module = entry->getParentOp();
  if (failed(addMainFunction(entry, ports)))
    return failure();
  PassManager passes(module->getContext());
  // The program is verified, and so is the pipeline, by its tests.
  passes.enableVerifier(false);
  passes.addInstrumentation(std::make_unique<StageReporter>(progress));
  addPipeline(passes);
  LogicalResult result = passes.run(module);
  progress.setStage("machine code");
  return result;
}

static LogicalResult checkExternals(ModuleOp module) {
  bool isLinked = true;
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (!function.isExternal() ||
        llvm::sys::DynamicLibrary::SearchForAddressOfSymbol(
            function.getName().str()) ||
        SymbolTable::symbolKnownUseEmpty(function, module))
      continue;
    emitError(function.getLoc()) << "no library defines '" << function.getName()
                                 << "'; name one with --shared-libs";
    isLinked = false;
  }
  return success(isLinked);
}

FailureOr<std::vector<std::string>>
sonde::loadLibraries(ModuleOp module, ArrayRef<std::string> libraries) {
  using llvm::sys::DynamicLibrary;
  DynamicLibrary::LoadLibraryPermanently(nullptr);
  std::vector<std::string> paths;
  // MLIR's own hold `printMemrefF32` and its like. Most programs need neither.
  for (const char *path : {SONDE_RUNNER_UTILS, SONDE_C_RUNNER_UTILS})
    if (!DynamicLibrary::LoadLibraryPermanently(path))
      paths.emplace_back(path);
  for (const std::string &library : libraries) {
    paths.push_back(StringRef(library).contains('/') ||
                            !llvm::sys::fs::exists(library)
                        ? library
                        : "./" + library);
    if (std::string reason;
        DynamicLibrary::LoadLibraryPermanently(paths.back().c_str(), &reason))
      return emitError(UnknownLoc::get(module.getContext()))
             << "cannot load '" << library << "': " << reason;
  }
  if (failed(checkExternals(module)))
    return failure();
  return paths;
}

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

llvm::Error sonde::optimize(llvm::Module &module, StringRef entry,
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
