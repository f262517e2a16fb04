//===- MainFunction.cpp - The function through which a run enters ---------===//

#include "Reference/Execution/MainFunction.h"
#include "Support/Signature.h"
#include "Support/SymbolUsers.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sonde::execution;
using sonde::launch::Port;

/// A function called `exp` or `free` must not take the place of the C
/// library's.
static void renameFunctions(ModuleOp module) {
  sonde::SymbolUsers users(module);
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    auto name =
        StringAttr::get(module.getContext(), "program." + function.getName());
    users.redirect(function, name);
    function.setSymNameAttr(name);
    function.setPrivate();
  }
}

static Value passArgument(ImplicitLocOpBuilder &builder, Type type,
                          const Port &port) {
  std::vector<int64_t> shape = *port.shape;
  llvm::replace(shape, sonde::launch::kDynamic, ShapedType::kDynamic);
  auto addArgument = [&](Type given) {
    return builder.getBlock()->addArgument(given, builder.getLoc());
  };
  Type element = getElementTypeOrSelf(type);
  if (isa<BaseMemRefType>(type))
    return builder.createOrFold<memref::CastOp>(
        type, addArgument(MemRefType::get(shape, element)));
  Value tensor = addArgument(RankedTensorType::get(shape, element));
  if (isa<TensorType>(type))
    return builder.createOrFold<tensor::CastOp>(type, tensor);
  return tensor::ExtractOp::create(builder, tensor, ValueRange());
}

LogicalResult sonde::execution::addMainFunction(func::FuncOp entry,
                                                ArrayRef<Port> ports) {
  renameFunctions(entry->getParentOfType<ModuleOp>());
  entry.getContext()
      ->loadDialect<memref::MemRefDialect, tensor::TensorDialect>();
  ImplicitLocOpBuilder builder(entry.getLoc(), entry);
  auto main = func::FuncOp::create(builder, kMainFunction,
                                   builder.getFunctionType({}, {}));
  main->setAttr(kPackedAttrName, builder.getUnitAttr());
  Block *body = main.addEntryBlock();
  builder.setInsertionPointToEnd(body);
  SmallVector<Value> arguments;
  for (auto [parameter, port] : llvm::zip_equal(entry.getArguments(), ports)) {
    if (!port.shape)
      return emitError(parameter.getLoc())
             << "argument '" << port.name << "' needs a rank";
    arguments.push_back(passArgument(builder, parameter.getType(), port));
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
  main.setAllArgAttrs(llvm::map_to_vector(ports, [&](const Port &port) {
    return builder.getDictionaryAttr(builder.getNamedAttr(
        kNameAttrName,
        builder.getStringAttr(port.isCotangent ? port.role : port.name)));
  }));
  // Blame reads in the results' names which of them leave the program.
  if (ArrayAttr names = entry.getAllResultAttrs())
    main.setAllResultAttrs(names);
  return success();
}
