//===- Jit.cpp - Turns the LLVM dialect into machine code -----------------===//

#include "Execution/Jit.h"
#include "Execution/Heap.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "llvm/IR/CFG.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/TargetSelect.h"

#include <csignal>
#include <unistd.h>

using namespace mlir;
using namespace sonde;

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

static llvm::Error optimize(llvm::Module &module, StringRef entry,
                            llvm::TargetMachine &machine) {
  // The engine has added a wrapper for every function.
  for (llvm::Function &function : module)
    if (!function.isDeclaration() &&
        function.getName() != ("_mlir_" + entry).str())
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

static llvm::Expected<std::unique_ptr<ExecutionEngine>>
createEngine(ModuleOp module, StringRef entry) {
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

  auto transformer = [entry, &machine = **machine](llvm::Module *code) {
    return optimize(*code, entry, machine);
  };
  ExecutionEngineOptions options;
  options.transformer = transformer;
  options.enableGDBNotificationListener = false;
  options.enablePerfNotificationListener = false;
  return ExecutionEngine::create(module, options, std::move(*machine));
}

/// Says where the program calls what is not there, which the linker would not.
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

std::unique_ptr<Jit> Jit::create(ModuleOp module, StringRef entry,
                                 ArrayRef<std::string> libraries) {
  auto fail = [&](const Twine &message) {
    emitError(UnknownLoc::get(module.getContext()), message);
    return nullptr;
  };
  // MLIR's own hold `printMemrefF32` and its like. Most programs need neither.
  for (const char *library : {static_cast<const char *>(nullptr),
                              SONDE_RUNNER_UTILS, SONDE_C_RUNNER_UTILS})
    llvm::sys::DynamicLibrary::LoadLibraryPermanently(library);
  for (const std::string &library : libraries) {
    std::string reason;
    std::string path =
        StringRef(library).contains('/') || access(library.c_str(), F_OK)
            ? library
            : "./" + library;
    if (llvm::sys::DynamicLibrary::LoadLibraryPermanently(path.c_str(),
                                                          &reason))
      return fail("cannot load '" + Twine(library) + "': " + reason);
  }
  if (failed(checkExternals(module)))
    return nullptr;

  auto engine = createEngine(module, entry);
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
  auto function = (*engine)->lookupPacked(entry);
  if (!function)
    return fail("cannot link the program: " + toString(function.takeError()));
  (*engine)->initialize();

  auto jit = std::make_unique<Jit>();
  jit->engine = std::move(*engine);
  jit->function = *function;
  return jit;
}

Jit::~Jit() = default;

static void reportCrash(int signal) {
  for (StringRef part :
       {"error: the program crashed: ", sigdescr_np(signal), "\n"})
    if (write(STDERR_FILENO, part.data(), part.size()) < 0)
      break;
  _exit(2);
}

void Jit::call(MutableArrayRef<void *> arguments) const {
  constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
  struct sigaction action = {};
  action.sa_handler = reportCrash;
  // LLVM has set up a second stack, so an overflow is reported too.
  action.sa_flags = SA_ONSTACK;
  std::array<struct sigaction, kSignals.size()> previous;
  for (auto [signal, saved] : llvm::zip_equal(kSignals, previous))
    sigaction(signal, &action, &saved);
  function(arguments.data());
  for (auto [signal, saved] : llvm::zip_equal(kSignals, previous))
    sigaction(signal, &saved, nullptr);
}
