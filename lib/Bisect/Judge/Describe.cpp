//===- Describe.cpp - Finds the interface of a program --------------------===//

#include "Bisect/Judge/Describe.h"
#include "Reference/Execution/Entry.h"
#include "Support/Walks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::bisect;

FunctionOpInterface bisect::findEntry(ModuleOp module, StringRef name) {
  name.consume_front("@");
  auto lowered =
      module.lookupSymbol<LLVM::LLVMFuncOp>(name.empty() ? "main" : name);
  if (lowered && !lowered.isExternal())
    return lowered;
  func::FuncOp entry = execution::selectEntry(module, name);
  return entry ? FunctionOpInterface(entry) : nullptr;
}

bool bisect::hasTraces(ModuleOp module) {
  return containsOp(module, [](Operation *op) {
    return op->getName().getDialectNamespace() == "trace";
  });
}

static const record::ElementType &getElementType(Type type) {
  std::string name;
  llvm::raw_string_ostream(name) << getElementTypeOrSelf(type);
  return record::ElementType::get(name);
}

static std::vector<Port> addForms(ArrayRef<launch::Port> ports,
                                  TypeRange types) {
  std::vector<Port> formed;
  for (auto [port, type] : llvm::zip_equal(ports, types)) {
    Port::Form form = isa<ShapedType>(type) ? Port::Memory : Port::Scalar;
    formed.push_back({port, isa<VectorType>(type) ? Port::Vector : form});
  }
  return formed;
}

/// Returns null unless `op` is a global that may change and that others see.
static Type getVisibleState(Operation *op) {
  if (auto global = dyn_cast<memref::GlobalOp>(op))
    return global.isPublic() && !global.getConstant() && !global.isExternal()
               ? global.getType()
               : Type();
  if (auto global = dyn_cast<ml_program::GlobalOp>(op))
    return global.isPublic() && global.getIsMutable() ? global.getType()
                                                      : Type();
  if (auto global = dyn_cast<LLVM::GlobalOp>(op))
    return global.getLinkage() == LLVM::Linkage::External &&
                   !global.getConstant() &&
                   (global.getValue() || global.getInitializerBlock())
               ? global.getGlobalType()
               : Type();
  return nullptr;
}

static LogicalResult addGlobal(Operation *op, Type type, Interface &interface) {
  Port port;
  port.name = SymbolTable::getSymbolName(op).str();
  port.shape.emplace();
  while (auto array = dyn_cast<LLVM::LLVMArrayType>(type)) {
    port.shape->push_back(array.getNumElements());
    type = array.getElementType();
  }
  auto shaped = dyn_cast<ShapedType>(type);
  port.elementType = &getElementType(type);
  if (!port.elementType->isStorable() || (shaped && !shaped.hasStaticShape()))
    return emitError(op->getLoc()) << "cannot compare a global of type " << type
                                   << "; make it private to leave it out";
  if (shaped)
    llvm::append_range(*port.shape, shaped.getShape());
  interface.globals.push_back(std::move(port));
  return success();
}

static bool reduces(Operation *op) {
  if (auto loops = dyn_cast<linalg::LinalgOp>(op))
    return loops.getNumReductionLoops() > 0;
  return llvm::any_of(ArrayRef<StringRef>{"reduc", "contract", "matmul", "conv",
                                          "pool", "softmax", "dot", "parallel"},
                      [&](StringRef word) {
                        return op->getName().stripDialect().contains(word);
                      });
}

static void noteArithmetic(Operation *op, Interface &interface) {
  using arith::FastMathFlags;
  interface.mayReorder |= reduces(op);
  if (auto real = dyn_cast<arith::ArithFastMathInterface>(op);
      real && real.getFastMathFlagsAttr()) {
    FastMathFlags flags = real.getFastMathFlagsAttr().getValue();
    interface.mayReorder |= bitEnumContainsAny(
        flags, FastMathFlags::reassoc | FastMathFlags::contract |
                   FastMathFlags::arcp | FastMathFlags::afn);
    interface.ignoresSignOfZero |=
        bitEnumContainsAny(flags, FastMathFlags::nsz);
  }
  for (Type type : op->getResultTypes()) {
    if (!isa<FloatType, ComplexType>(getElementTypeOrSelf(type)))
      continue;
    const record::ElementType *number = getElementType(type).number;
    const record::ElementType *&coarsest = interface.coarsestFloat;
    if (!coarsest ||
        number->format.fractionBits < coarsest->format.fractionBits)
      coarsest = number;
  }
}

static std::optional<double> getConstant(Value value) {
  if (APFloat real(0.0); matchPattern(value, m_ConstantFloat(&real)))
    return FloatAttr::getValueAsDouble(real);
  if (APInt whole; matchPattern(value, m_ConstantInt(&whole)))
    return whole.signedRoundToDouble();
  return std::nullopt;
}

static void noteThresholds(Operation *op, Interface &interface) {
  constexpr size_t kMaxThresholds = 8;
  if (!isa<arith::CmpIOp, arith::CmpFOp, LLVM::ICmpOp, LLVM::FCmpOp>(op))
    return;
  for (Value operand : op->getOperands()) {
    std::optional<double> number = getConstant(operand);
    // Other inputs have the smallest numbers, and a double rounds the largest.
    if (number && std::abs(*number) > 1 && std::abs(*number) < 0x1p53 &&
        !getElementTypeOrSelf(operand).isIndex() &&
        interface.thresholds.size() < kMaxThresholds &&
        !llvm::is_contained(interface.thresholds, *number))
      interface.thresholds.push_back(*number);
  }
}

FailureOr<Interface> bisect::describeProgram(FunctionOpInterface entry,
                                             SourceLines &sources) {
  FailureOr<launch::Signature> ports =
      execution::describeEntry(entry, sources, /*takesVectors=*/true);
  if (failed(ports))
    return failure();
  for (BlockArgument argument : entry.getArguments()) {
    auto type = dyn_cast<MemRefType>(argument.getType());
    if (type &&
        !memref::CastOp::areCastCompatible(
            Type(MemRefType::get(type.getShape(), type.getElementType())),
            type))
      return emitError(argument.getLoc())
             << "an input is row-major, and cannot be passed as " << type;
  }

  Interface interface;
  interface.entry = entry.getName().str();
  interface.arguments = addForms(ports->arguments, entry.getArgumentTypes());
  interface.results = addForms(ports->results, entry.getResultTypes());
  auto module = entry->getParentOfType<ModuleOp>();
  for (Operation &op : *module.getBody())
    if (Type type = getVisibleState(&op);
        type && failed(addGlobal(&op, type, interface)))
      return failure();
  module.walk([&](Operation *op) {
    noteArithmetic(op, interface);
    noteThresholds(op, interface);
  });
  return interface;
}
