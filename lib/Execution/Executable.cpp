//===- Executable.cpp - A program compiled for its inputs -----------------===//

#include "Execution/Executable.h"
#include "Execution/Heap.h"
#include "Execution/Progress.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "sonde/Pipelines/Pipelines.h"

using namespace mlir;
using namespace sonde;
using record::Array;

static constexpr StringLiteral kMain = "sonde_main";

/// A function called `exp` or `free` must not take the place of the C
/// library's.
static void renameFunctions(ModuleOp module) {
  SymbolTableCollection tables;
  SymbolUserMap users(tables, module);
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    auto name =
        StringAttr::get(module.getContext(), "program." + function.getName());
    users.replaceAllUsesWith(function, name);
    function.setSymNameAttr(name);
    function.setPrivate();
  }
}

static Value passArgument(ImplicitLocOpBuilder &builder, Type type,
                          const Array &input) {
  auto addArgument = [&](Type given) {
    return builder.getBlock()->addArgument(given, builder.getLoc());
  };
  Type element = getElementTypeOrSelf(type);
  if (isa<BaseMemRefType>(type))
    return builder.createOrFold<memref::CastOp>(
        type, addArgument(MemRefType::get(input.shape, element)));
  Value tensor = addArgument(RankedTensorType::get(input.shape, element));
  if (isa<TensorType>(type))
    return builder.createOrFold<tensor::CastOp>(type, tensor);
  return tensor::ExtractOp::create(builder, tensor, ValueRange());
}

/// Adds a function that calls `entry`, and takes and gives only arrays.
static LogicalResult addMain(func::FuncOp entry, ArrayRef<Array> inputs) {
  entry.getContext()
      ->loadDialect<LLVM::LLVMDialect, memref::MemRefDialect,
                    tensor::TensorDialect>();
  ImplicitLocOpBuilder builder(entry.getLoc(), entry);
  auto main =
      func::FuncOp::create(builder, kMain, builder.getFunctionType({}, {}));
  main->setAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName(),
                builder.getUnitAttr());
  Block *body = main.addEntryBlock();
  builder.setInsertionPointToEnd(body);
  SmallVector<Value> arguments;
  for (auto [parameter, input] :
       llvm::zip_equal(entry.getArguments(), inputs)) {
    arguments.push_back(passArgument(builder, parameter.getType(), input));
    if (auto cast = arguments.back().getDefiningOp<memref::CastOp>();
        cast &&
        !cast.areCastCompatible(cast.getSource().getType(), cast.getType()))
      return emitError(parameter.getLoc())
             << "an input is row-major, and cannot be passed as "
             << cast.getType();
  }
  SmallVector<Value> results =
      func::CallOp::create(builder, entry, arguments).getResults();
  for (Value &result : results)
    if (!isa<ShapedType>(result.getType()))
      result = tensor::FromElementsOp::create(
          builder, RankedTensorType::get({}, result.getType()), result);
  func::ReturnOp::create(builder, results);
  main.setType(builder.getFunctionType(body->getArgumentTypes(),
                                       ValueRange(results).getTypes()));
  return success();
}

namespace {
struct StageReporter : PassInstrumentation {
  explicit StageReporter(Progress &progress) : progress(progress) {}

  void runBeforePass(Pass *pass, Operation *) override {
    progress.setStage(pass->getArgument());
  }

  Progress &progress;
};
} // namespace

FailureOr<Executable> Executable::compile(func::FuncOp entry,
                                          const EntryPorts &ports,
                                          ArrayRef<Array> inputs,
                                          ArrayRef<std::string> libraries,
                                          Progress &progress) {
  auto module = entry->getParentOfType<ModuleOp>();
  renameFunctions(module);
  if (failed(addMain(entry, inputs)))
    return failure();
  PassManager passes(module.getContext());
  // The program is verified, and so is the pipeline, by its tests.
  passes.enableVerifier(false);
  passes.addInstrumentation(std::make_unique<StageReporter>(progress));
  buildCpuPipeline(passes, CpuPipelineOptions());
  if (failed(passes.run(module)))
    return failure();

  progress.setStage("machine code");
  Executable executable;
  executable.ports = ports;
  executable.jit =
      Jit::create(module, ("_mlir_ciface_" + kMain).str(), libraries);
  if (!executable.jit)
    return failure();
  return executable;
}

namespace {
/// The words of MLIR's memref descriptors: two pointers, an offset, the sizes
/// and the strides.
using Descriptors = std::vector<intptr_t>;
constexpr size_t kHeadWords = 3;
} // namespace

static Descriptors describe(const Array &array) {
  record::ArrayView view = array.getView();
  auto address = reinterpret_cast<intptr_t>(view.data);
  Descriptors words = {address, address, 0};
  llvm::append_range(words, view.shape);
  for (int64_t stride : view.strides)
    words.push_back(stride / view.type->bytes);
  return words;
}

/// LLVM leaves the sign and the payload of a NaN open, and they do vary with
/// what is fused.
static void canonicalizeNans(Array &array, Type element) {
  if (auto complex = dyn_cast<ComplexType>(element))
    element = complex.getElementType();
  auto type = dyn_cast<FloatType>(element);
  if (!type || type.getWidth() < 16)
    return;
  auto getBits = [](const APFloat &number) {
    return number.bitcastToAPInt().getZExtValue();
  };
  uint64_t infinity = getBits(APFloat::getInf(type.getFloatSemantics()));
  uint64_t nan = getBits(APFloat::getQNaN(type.getFloatSemantics()));
  auto replace = [&](auto bits) {
    for (size_t at = 0; at < array.data.size(); at += sizeof bits) {
      std::memcpy(&bits, &array.data[at], sizeof bits);
      if ((bits & llvm::maxUIntN(type.getWidth() - 1)) > infinity)
        std::memcpy(&array.data[at], &(bits = nan), sizeof bits);
    }
  };
  if (type.getWidth() == 16)
    replace(uint16_t());
  else if (type.getWidth() == 32)
    replace(uint32_t());
  else
    replace(uint64_t());
}

static Array takeResult(ArrayRef<intptr_t> &words, const Port &result) {
  size_t rank = result.shape->size();
  int64_t bytes = result.elementType->bytes;
  record::ArrayView view{
      result.elementType,
      llvm::bit_cast<const char *>(words[1]) + words[2] * bytes,
      words.slice(kHeadWords, rank), words.slice(kHeadWords + rank, rank)};
  for (int64_t &stride : view.strides)
    stride *= bytes;
  words = words.drop_front(kHeadWords + 2 * rank);
  Array array = Array::copy(view);
  canonicalizeNans(array, getElementTypeOrSelf(result.type));
  // LLVM defines only the lowest bit of a stored `i1`.
  if (array.type->name == "i1")
    for (char &byte : array.data)
      byte &= 1;
  return array;
}

Executable::Outcome Executable::run(ArrayRef<Array> inputs) const {
  std::vector<Descriptors> descriptors;
  if (!ports.results.empty()) {
    descriptors.emplace_back();
    for (const Port &result : ports.results)
      descriptors[0].resize(descriptors[0].size() + kHeadWords +
                            2 * result.shape->size());
  }
  std::vector<std::optional<Array>> buffers(inputs.size());
  for (auto [port, input, buffer] :
       llvm::zip_equal(ports.arguments, inputs, buffers))
    descriptors.push_back(describe(
        isa<BaseMemRefType>(port.type) ? buffer.emplace(input) : input));
  auto pointers = llvm::map_to_vector(
      descriptors, [](Descriptors &words) { return words.data(); });
  auto arguments = llvm::map_to_vector(pointers, [](intptr_t *&pointer) {
    return static_cast<void *>(&pointer);
  });

  Outcome outcome;
  auto start = std::chrono::steady_clock::now();
  jit->call(arguments);
  outcome.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
          .count();

  ArrayRef<intptr_t> words;
  if (!ports.results.empty())
    words = descriptors[0];
  for (const Port &result : ports.results)
    outcome.arrays.emplace_back(result.name, takeResult(words, result));
  for (auto [port, input, buffer] :
       llvm::zip_equal(ports.arguments, inputs, buffers))
    if (buffer && buffer->data != input.data)
      outcome.arrays.emplace_back("after_" + port.name, std::move(*buffer));
  outcome.peakBytes = heap::reset();
  return outcome;
}
