//===- npuc.cpp - A small compiler that embeds Sonde ----------------------===//

#include "Npu.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "sonde/Analysis/HostSync.h"
#include "sonde/Conversion/Passes.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
namespace cl = llvm::cl;

/// The syncs are plain data, so a compiler can report them in its own way.
static LogicalResult listSyncs(ModuleOp module) {
  auto checker = sonde::HostSyncChecker::create(module.getContext(), {});
  if (failed(checker))
    return failure();
  auto syncs = checker->check(module);
  if (failed(syncs))
    return failure();
  for (const sonde::HostSync &sync : *syncs)
    llvm::outs() << "line " << sync.frame.line << ": " << sync.op << " is a "
                 << stringifySyncKind(sync.kind) << " of " << sync.type << '\n';
  return success();
}

static void addSondePasses(OpPassManager &passes, bool isStrict) {
  sonde::trace::CheckHostSyncPassOptions check;
  check.level = isStrict ? sonde::SyncLevel::Error : sonde::SyncLevel::Off;
  passes.addPass(sonde::trace::createCheckHostSyncPass(check));
  passes.addPass(sonde::trace::createAnnotateUnpackPass());

  sonde::trace::InsertDebugPassOptions probes;
  probes.pre = false;
  passes.addPass(sonde::trace::createInsertDebugPass(probes));
  passes.addPass(sonde::createLowerDebugPass());
}

int main(int argc, char **argv) {
  cl::opt<std::string> input(cl::Positional, cl::Required,
                             cl::desc("<program>"));
  cl::opt<std::string> output("o", cl::Required, cl::desc("The LLVM IR"));
  cl::opt<bool> isStrict("forbid-syncs", cl::desc("Make each sync an error"));
  cl::ParseCommandLineOptions(argc, argv);

  DialectRegistry registry;
  npu::registerDialects(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  MLIRContext context(registry);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler printer(sources, &context);

  auto module = parseSourceFile<ModuleOp>(input, sources, &context);
  PassManager passes(&context);
  addSondePasses(passes, isStrict);
  npu::addLowering(passes);
  if (!module || failed(listSyncs(*module)) || failed(passes.run(*module)))
    return 1;

  llvm::LLVMContext llvmContext;
  auto code = translateModuleToLLVMIR(*module, llvmContext);
  if (!code)
    return 1;
  llvm::ExitOnError()(llvm::writeToOutput(output, [&](raw_ostream &os) {
    os << *code;
    return llvm::Error::success();
  }));
  return 0;
}
