//===- Executable.cpp - Compiles a program ahead of time ------------------===//

#include "Reference/Execution/Executable.h"
#include "Reference/Execution/Libraries.h"
#include "Reference/Execution/Linker.h"
#include "Reference/Execution/LowerToLlvm.h"
#include "Reference/Execution/Optimize.h"
#include "Reference/Launch/Main.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "sonde/Pipelines/Pipelines.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::execution;

static llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createMachine(const ExecutableOptions &options) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  auto host = llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  host->setRelocationModel(llvm::Reloc::PIC_);
  auto machine = host->createTargetMachine();
  // The host of a GPU does little, and is seldom this machine.
  bool isCpu = options.target == ExecutableTarget::Cpu;
  if (!machine || (isCpu && options.chip.empty()))
    return machine;
  if (isCpu &&
      !(*machine)->getMCSubtargetInfo()->isCPUStringValid(options.chip))
    return llvm::createStringError("LLVM knows no processor '" + options.chip +
                                   "'");
  return host->setCPU(isCpu ? options.chip : "")
      .setFeatures("")
      .createTargetMachine();
}

/// Defines and renames what `launch::runMain` expects.
static void addLaunchSymbols(llvm::Module &code,
                             const launch::Signature &signature) {
  llvm::IRBuilder<> builder(code.getContext());
  code.getFunction(kMainFunction)->setName(launch::kFunctionSymbol);
  builder
      .CreateGlobalString(signature.encode(), launch::kSignatureSymbol,
                          /*AddressSpace=*/0, &code)
      ->setLinkage(llvm::GlobalValue::ExternalLinkage);
  for (auto [from, to] : {std::pair("malloc", launch::kAllocateSymbol),
                          {"free", launch::kReleaseSymbol}})
    if (llvm::Function *function = code.getFunction(from))
      function->setName(to);
}

static llvm::Error emitObject(ModuleOp module,
                              const launch::Signature &signature,
                              llvm::TargetMachine &machine,
                              SmallVectorImpl<char> &object) {
  registerBuiltinDialectTranslation(*module.getContext());
  registerLLVMDialectTranslation(*module.getContext());
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code = translateModuleToLLVMIR(module, context);
  if (!code)
    return llvm::createStringError("it has no form in LLVM IR");
  code->setDataLayout(machine.createDataLayout());
  code->setTargetTriple(machine.getTargetTriple());
  addLaunchSymbols(*code, signature);
  if (llvm::Error error = optimize(*code, launch::kFunctionSymbol, machine))
    return error;

  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr,
                                  llvm::CodeGenFileType::ObjectFile))
    return llvm::createStringError("LLVM cannot write an object file");
  passes.run(*code);
  return llvm::Error::success();
}

LogicalResult execution::writeExecutable(func::FuncOp entry,
                                         const launch::Signature &signature,
                                         const ExecutableOptions &options,
                                         ArrayRef<std::string> libraries,
                                         Progress &progress) {
  auto module = entry->getParentOfType<ModuleOp>();
  auto check = [&](llvm::Error error) -> LogicalResult {
    if (!error)
      return success();
    return emitError(UnknownLoc::get(module.getContext()))
           << "cannot make '" << options.path
           << "': " << toString(std::move(error));
  };
  auto machine = createMachine(options);
  if (!machine)
    return check(machine.takeError());

  bool isCpu = options.target == ExecutableTarget::Cpu;
  auto addPipeline = [&](OpPassManager &passes) {
    if (isCpu)
      return buildCpuPipeline(passes, CpuPipelineOptions());
    GpuPipelineOptions gpu;
    if (!options.chip.empty())
      gpu.chip = options.chip;
    gpu.ptx = options.ptxVersion;
    gpu.toolkit = options.toolkit;
    buildGpuPipeline(passes, gpu);
  };
  if (failed(lowerToLlvm(entry, signature.arguments, addPipeline, progress)))
    return failure();

  // It is loaded only to show which functions there are.
  if (!isCpu)
    llvm::sys::DynamicLibrary::LoadLibraryPermanently(
        findLibrary("libsonde_cuda.so.1").c_str());
  FailureOr<std::vector<std::string>> paths = loadLibraries(module, libraries);
  SmallString<0> object;
  if (failed(paths) ||
      failed(check(emitObject(module, signature, **machine, object))))
    return failure();
  // The user's libraries may hold only callbacks, which nothing names.
  ArrayRef<std::string> all = *paths;
  return check(link(object,
                    isCpu ? "libSondeMainForCpu.a" : "libSondeMainForCuda.a",
                    all.take_back(libraries.size()),
                    all.drop_back(libraries.size()), options.path));
}
