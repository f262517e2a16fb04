//===- Jit.cpp - Turns the LLVM dialect into machine code -----------------===//

#include "Reference/Execution/Jit.h"
#include "Reference/Execution/Libraries.h"
#include "Reference/Execution/LowerToLlvm.h"
#include "Reference/Execution/Optimize.h"
#include "Reference/Launch/Heap.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "sonde/Pipelines/Pipelines.h"
#include "llvm/Support/TargetSelect.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::execution;

static llvm::Expected<std::unique_ptr<ExecutionEngine>>
createEngine(ModuleOp module) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  registerBuiltinDialectTranslation(*module.getContext());
  registerLLVMDialectTranslation(*module.getContext());
  auto host = llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  auto machine = host->createTargetMachine();
  if (!machine)
    return machine.takeError();

  auto transformer = [&machine = **machine](llvm::Module *code) {
    return optimize(*code, kMainFunction, machine);
  };
  ExecutionEngineOptions options;
  options.transformer = transformer;
  options.enableGDBNotificationListener = false;
  options.enablePerfNotificationListener = false;
  return ExecutionEngine::create(module, options, std::move(*machine));
}

std::unique_ptr<Jit> Jit::create(func::FuncOp entry,
                                 const launch::Signature &signature,
                                 ArrayRef<record::Array> inputs,
                                 ArrayRef<std::string> libraries,
                                 Progress &progress) {
  auto module = entry->getParentOfType<ModuleOp>();
  auto fail = [&](const Twine &message) {
    emitError(UnknownLoc::get(module.getContext()), message);
    return nullptr;
  };
  std::vector<launch::Port> ports = signature.arguments;
  for (auto [port, input] : llvm::zip_equal(ports, inputs))
    port.shape = input.shape;
  auto addPipeline = [](OpPassManager &passes) {
    buildCpuPipeline(passes, CpuPipelineOptions());
  };
  if (failed(lowerToLlvm(entry, ports, addPipeline, progress)) ||
      failed(loadLibraries(module, libraries)))
    return nullptr;

  auto engine = createEngine(module);
  if (!engine)
    return fail("cannot compile the program: " + toString(engine.takeError()));
  (*engine)->registerSymbols([](llvm::orc::MangleAndInterner mangle) {
    auto define = [](auto *function) {
      return llvm::orc::ExecutorSymbolDef::fromPtr(
          function, llvm::JITSymbolFlags::Exported);
    };
    return llvm::orc::SymbolMap{{mangle("malloc"), define(heap::allocate)},
                                {mangle("free"), define(heap::release)}};
  });
  auto function = (*engine)->lookup(kMainFunction);
  if (!function)
    return fail("cannot link the program: " + toString(function.takeError()));
  (*engine)->initialize();

  auto jit = std::make_unique<Jit>();
  jit->engine = std::move(*engine);
  jit->program = {signature, reinterpret_cast<launch::Function *>(*function)};
  return jit;
}

Jit::~Jit() = default;
