//===- DenseEntry.cpp - Gives a sparse function dense inputs --------------===//

#include "Bisect/Judge/DenseEntry.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"

using namespace mlir;

static Type getDenseType(Type type) {
  return sparse_tensor::getSparseTensorEncoding(type)
             ? cast<RankedTensorType>(type).dropEncoding()
             : type;
}

static SmallVector<Value> convertAll(ImplicitLocOpBuilder &builder,
                                     ValueRange values, TypeRange types) {
  SmallVector<Value> converted = values;
  for (auto [value, type] : llvm::zip_equal(converted, types))
    if (value.getType() != type)
      value = sparse_tensor::ConvertOp::create(builder, type, value);
  return converted;
}

void sonde::bisect::addDenseEntry(ModuleOp module, StringRef name) {
  SymbolTable symbols(module);
  auto sparse = symbols.lookup<func::FuncOp>(name);
  if (!sparse)
    return;
  ImplicitLocOpBuilder builder(sparse.getLoc(), sparse);
  FunctionType type = builder.getFunctionType(
      llvm::map_to_vector(sparse.getArgumentTypes(), getDenseType),
      llvm::map_to_vector(sparse.getResultTypes(), getDenseType));
  if (type == sparse.getFunctionType() ||
      failed(symbols.renameToUnique(sparse, {})))
    return;

  auto dense = func::FuncOp::create(builder, name, type);
  builder.setInsertionPointToEnd(dense.addEntryBlock());
  for (auto [ours, theirs] :
       llvm::zip_equal(dense.getArguments(), sparse.getArguments()))
    ours.setLoc(theirs.getLoc());
  auto call = func::CallOp::create(
      builder, sparse,
      convertAll(builder, dense.getArguments(), sparse.getArgumentTypes()));
  func::ReturnOp::create(
      builder, convertAll(builder, call.getResults(), type.getResults()));
}
