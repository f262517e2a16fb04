//===- EmitPtx.cpp - Lowers the kernels to PTX ----------------------------===//

#include "Reference/Codegen/Nvptx/Passes.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVM/NVVM/Target.h"
#include "mlir/Target/LLVM/NVVM/Utils.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "llvm/Support/FileSystem.h"

namespace sonde::nvptx {
#define GEN_PASS_DEF_EMITPTXPASS
#include "Reference/Codegen/Nvptx/Passes.h.inc"
} // namespace sonde::nvptx

using namespace mlir;

/// The first version of PTX for each chip. LLVM aborts on an earlier one.
static constexpr std::pair<StringLiteral, unsigned> kChips[] = {
    {"sm_70", 63},  {"sm_72", 63},   {"sm_75", 63},   {"sm_80", 70},
    {"sm_86", 71},  {"sm_87", 74},   {"sm_89", 78},   {"sm_90", 78},
    {"sm_90a", 80}, {"sm_100", 86},  {"sm_100a", 86}, {"sm_103", 88},
    {"sm_120", 87}, {"sm_120a", 87}, {"sm_121", 88}};
static constexpr unsigned kPtxVersions[] = {63, 64, 65, 70, 71, 72, 73,
                                            74, 75, 76, 77, 78, 80, 81,
                                            82, 83, 84, 85, 86, 87, 88};

static constexpr StringLiteral kLibdevice = "/nvvm/libdevice/libdevice.10.bc";

/// Upstream calls libdevice even for what is a single instruction.
static void useInstruction(LLVM::CallOp call) {
  static const llvm::StringMap<StringRef> intrinsics = {
      {"ceil", "ceil"},   {"copysign", "copysign"}, {"fabs", "fabs"},
      {"floor", "floor"}, {"fma", "fma"},           {"fmax", "maxnum"},
      {"fmin", "minnum"}, {"rint", "roundeven"},    {"sqrt", "sqrt"}};
  StringRef name = call.getCallee().value_or("");
  if (!name.consume_front("__nv_"))
    return;
  name.consume_back("f");
  auto intrinsic = intrinsics.find(name);
  if (intrinsic == intrinsics.end())
    return;
  OpBuilder builder(call);
  call->replaceAllUsesWith(builder.create(
      call.getLoc(), builder.getStringAttr("llvm.intr." + intrinsic->second),
      call.getOperands(), call.getResultTypes()));
  call.erase();
}

namespace {
struct EmitPtxPass : sonde::nvptx::impl::EmitPtxPassBase<EmitPtxPass> {
  using Base::Base;

  static OpPassManager getNvvmPipeline() {
    OpPassManager passes(gpu::GPUModuleOp::getOperationName());
    passes.addPass(createConvertGpuOpsToNVVMOps());
    passes.addPass(createConvertMathToLLVMPass());
    passes.addPass(createReconcileUnrealizedCastsPass());
    return passes;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    getNvvmPipeline().getDependentDialects(registry);
    NVVM::registerNVVMTargetInterfaceExternalModels(registry);
    registerBuiltinDialectTranslation(registry);
    registerGPUDialectTranslation(registry);
    gpu::registerOffloadingLLVMTranslationInterfaceExternalModels(registry);
    registerLLVMDialectTranslation(registry);
    registerNVVMDialectTranslation(registry);
  }

  void runOnOperation() override {
    if (failed(emit()))
      signalPassFailure();
  }

  FailureOr<unsigned> choosePtxVersion();
  std::string findToolkit() const;
  LogicalResult checkCalls(gpu::GPUModuleOp module, bool hasLibdevice);
  LogicalResult emit();
};
} // namespace

FailureOr<unsigned> EmitPtxPass::choosePtxVersion() {
  Location loc = UnknownLoc::get(&getContext());
  const auto *known = llvm::find_if(
      kChips, [&](const auto &entry) { return entry.first == chip; });
  if (known == std::end(kChips))
    return emitError(loc) << "the chip '" << chip << "' is none of "
                          << llvm::join(llvm::make_first_range(kChips), ", ")
                          << "; PTX for one of these runs on later chips too";
  if (ptx == 0)
    return known->second;
  if (ptx < known->second || !llvm::is_contained(kPtxVersions, ptx))
    return emitError(loc) << chip << " takes the versions of PTX from "
                          << known->second << " to "
                          << std::end(kPtxVersions)[-1] << ", and "
                          << ptx.getValue() << " is none of them";
  return ptx.getValue();
}

/// Returns nothing if no toolkit has libdevice.
std::string EmitPtxPass::findToolkit() const {
  SmallVector<std::string> roots = {toolkit};
  if (toolkit.empty())
    roots = {NVVM::getCUDAToolkitPath().str(), "/usr/local/cuda",
             "/usr/lib/cuda"};
  for (const std::string &root : roots)
    if (!root.empty() && llvm::sys::fs::is_regular_file(root + kLibdevice))
      return root;
  return "";
}

/// Upstream would leave a missing function for the driver to find.
LogicalResult EmitPtxPass::checkCalls(gpu::GPUModuleOp module,
                                      bool hasLibdevice) {
  SymbolTable symbols(module);
  WalkResult result = module.walk([&](LLVM::CallOp call) -> WalkResult {
    StringRef name = call.getCallee().value_or("");
    auto callee = symbols.lookup<LLVM::LLVMFuncOp>(name);
    if (hasLibdevice || !name.starts_with("__nv_") || !callee.isExternal())
      return success();
    InFlightDiagnostic diag = emitError(call.getLoc())
                              << "this needs '" << name
                              << "' from CUDA's libdevice, which was not found";
    diag.attachNote(UnknownLoc::get(&getContext()))
        << "set CUDA_HOME, or the option 'toolkit', to a folder with "
        << kLibdevice.drop_front()
        << "; NVIDIA's Python package nvidia-cuda-nvcc-cu12 has one";
    return diag;
  });
  return failure(result.wasInterrupted());
}

LogicalResult EmitPtxPass::emit() {
  FailureOr<unsigned> version = choosePtxVersion();
  if (failed(version))
    return failure();
  std::string root = findToolkit();
  Builder builder(&getContext());
  OpPassManager toNvvm = getNvvmPipeline();
  for (auto module : getOperation().getOps<gpu::GPUModuleOp>()) {
    if (failed(runPipeline(toNvvm, module)))
      return failure();
    module.walk(useInstruction);
    // Upstream gives every function a wrapper for C, which nothing can call.
    module.walk([](LLVM::LLVMFuncOp function) {
      if (function.getName().starts_with("_mlir_ciface_") &&
          !function.isExternal())
        function.erase();
    });
    if (failed(checkCalls(module, !root.empty())))
      return failure();
    module.setTargetsAttr(builder.getArrayAttr(NVVM::NVVMTargetAttr::get(
        &getContext(), /*optLevel=*/2, "nvptx64-nvidia-cuda", chip,
        "+ptx" + std::to_string(*version))));
  }
  return gpu::transformGpuModulesToBinaries(
      getOperation(), /*handler=*/nullptr,
      gpu::TargetOptions(root, {}, {}, {}, gpu::CompilationTarget::Assembly));
}
