//===- Storage.cpp - Which tensors share their elements -------------------===//

#include "Reference/TraceToLinalg/Storage.h"
#include "Reference/TraceToLinalg/Lowerings.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

Dims Alias::getSizes() const {
  return getNominalSizes(cast<ShapedType>(value.getType()).getShape());
}

Alias *Storage::addTensor(Value value, ArrayRef<Alias *> models) {
  Alias &alias = aliases.emplace_back();
  alias.value = value;
  alias.base = &alias;
  Dims sizes = alias.getSizes();
  const auto *model = llvm::find_if(models, [&](Alias *model) {
    return model->getSizes() == sizes && !llvm::is_contained(model->strides, 0);
  });
  alias.strides = getDenseStrides(
      sizes, model == models.end() ? Dims() : (*model)->strides);
  return &alias;
}

Alias *Storage::addView(Alias *parent, Dims strides, ViewFn view,
                        ViewFn inverse) {
  Value value = view(read(parent));
  return &aliases.emplace_back(
      Alias{value, parent->base, parent, std::move(view), std::move(inverse),
            std::move(strides), parent->base->version});
}

bool Storage::isInControlFlow() const {
  return !isa<FunctionOpInterface>(builder.getBlock()->getParentOp()) ||
         !builder.getBlock()->isEntryBlock();
}

Value Storage::read(Alias *alias) {
  SmallVector<Alias *> stale;
  for (; alias->version != alias->base->version; alias = alias->parent)
    stale.push_back(alias);
  Value value = alias->value;
  for (Alias *view : llvm::reverse(stale)) {
    value = view->view(value);
    // What is built there does not dominate later reads.
    if (isInControlFlow())
      continue;
    view->value = value;
    view->version = view->base->version;
  }
  return value;
}

/// Returns the elements of `ancestor`, with `value` in the place of `view`.
Value Storage::scatter(Value value, Alias *view, Alias *ancestor) {
  // The same views of a tensor of offsets say where each element belongs.
  Value whole = read(ancestor);
  Shape shape = builder.getShape(whole);
  Value offsets =
      builder.generate(shape, builder.getIndexType(), [&](Index index) {
        return builder.linearize(index, shape);
      });
  SmallVector<Alias *> steps;
  for (; view != ancestor; view = view->parent)
    steps.push_back(view);
  for (Alias *step : llvm::reverse(steps))
    offsets = step->view(offsets);

  Value flat = trace_to_linalg::scatter(
      builder, builder.reshape(whole, builder.countElements(shape)),
      builder.getShape(value), /*accumulates=*/false, [&](Index index) {
        return TensorBuilder::Store{{builder.extract(offsets, index)},
                                    builder.extract(value, index)};
      });
  return builder.reshape(flat, shape);
}

void Storage::write(Alias *alias, Value value) {
  if (isInControlFlow() || !builder.getBlock()->getParent()->hasOneBlock())
    return builder.fail("a tensor cannot be changed in place in control flow");
  while (Alias *ancestor = alias->parent) {
    if (alias->inverse) {
      value = alias->inverse(value);
    } else {
      while (ancestor->parent && !ancestor->inverse)
        ancestor = ancestor->parent;
      value = scatter(value, alias, ancestor);
    }
    alias = ancestor;
  }
  alias->value = value;
  ++alias->version;
}
