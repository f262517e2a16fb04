//===- Storage.cpp - Which tensors share their elements -------------------===//

#include "Conversion/TraceToLinalg/Storage.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace sonde::lowering;

Alias *Storage::addTensor(Value value) {
  Alias &alias = aliases.emplace_back();
  alias.value = value;
  alias.base = &alias;
  return &alias;
}

Alias *Storage::addView(Alias *parent, ViewFn view, bool isContiguous) {
  Value value = view(read(parent));
  return &aliases.emplace_back(Alias{value, parent->base, parent,
                                     std::move(view), isContiguous,
                                     parent->version});
}

Value Storage::read(Alias *alias) {
  SmallVector<Alias *> stale;
  for (Alias *view = alias; view->version != view->base->version;
       view = view->parent)
    stale.push_back(view);
  for (Alias *view : llvm::reverse(stale)) {
    view->value = view->view(view->parent->value);
    view->version = view->base->version;
  }
  return alias->value;
}

void Storage::write(Alias *alias, Value value) {
  Alias *base = alias->base;
  if (!isa<FunctionOpInterface>(builder.getBlock()->getParentOp()) ||
      !builder.getBlock()->getParent()->hasOneBlock())
    return builder.fail("a tensor cannot be changed in place in control flow");
  if (alias != base) {
    // The same views of a tensor of offsets say where each element belongs.
    Shape shape = builder.getShape(base->value);
    Value offsets =
        builder.generate(shape, builder.getIndexType(), [&](Index index) {
          return builder.linearize(index, shape);
        });
    SmallVector<Alias *> views;
    for (Alias *view = alias; view != base; view = view->parent)
      views.push_back(view);
    for (Alias *view : llvm::reverse(views))
      offsets = view->view(offsets);

    Value flat = builder.update(
        builder.reshape(base->value, builder.countElements(shape)),
        builder.getShape(value), [&](Index index, Value) {
          return TensorBuilder::Store{{builder.extract(offsets, index)},
                                      builder.extract(value, index)};
        });
    value = builder.reshape(flat, shape);
  }
  base->value = value;
  ++base->version;
}
