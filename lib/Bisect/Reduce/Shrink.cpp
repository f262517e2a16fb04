//===- Shrink.cpp - Makes shapes and loops smaller ------------------------===//

#include "Bisect/Reduce/Shrink.h"
#include "mlir/IR/AffineMap.h"
#include "mlir/IR/AttrTypeSubElements.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::bisect;
using Resize = function_ref<int64_t(int64_t)>;

static SmallVector<int64_t> resizeAll(ArrayRef<int64_t> sizes, Resize resize) {
  return llvm::map_to_vector(
      sizes, [&](int64_t size) { return size > 1 ? resize(size) : size; });
}

/// Returns `attr`, of an op that is or is not a constant, with other numbers.
static Attribute resizeNumbers(NamedAttribute attr, bool isOfConstant,
                               Resize resize) {
  MLIRContext *context = attr.getValue().getContext();
  StringRef name = attr.getName();
  if (auto number = dyn_cast<IntegerAttr>(attr.getValue());
      number && isOfConstant && number.getType().isIndex())
    return IntegerAttr::get(number.getType(),
                            resizeAll(number.getInt(), resize)[0]);
  if (auto sizes = dyn_cast<DenseI64ArrayAttr>(attr.getValue());
      sizes && (name.ends_with("sizes") || name.ends_with("shape") ||
                name.ends_with("UpperBound")))
    return DenseI64ArrayAttr::get(context, resizeAll(sizes, resize));
  if (auto bound = dyn_cast<AffineMapAttr>(attr.getValue());
      bound && name.starts_with("upperBound")) {
    AffineMap map = bound.getValue();
    SmallVector<AffineExpr> results(map.getResults());
    for (AffineExpr &result : results)
      if (auto constant = dyn_cast<AffineConstantExpr>(result))
        result = getAffineConstantExpr(
            resizeAll(constant.getValue(), resize)[0], context);
    return AffineMapAttr::get(AffineMap::get(
        map.getNumDims(), map.getNumSymbols(), results, context));
  }
  return attr.getValue();
}

static void resizeNumbers(ModuleOp module, Resize resize) {
  module.walk([&](Operation *op) {
    for (NamedAttribute attr : op->getAttrDictionary())
      if (Attribute resized = resizeNumbers(
              attr, op->hasTrait<OpTrait::ConstantLike>(), resize);
          resized != attr.getValue())
        op->setAttr(attr.getName(), resized);
  });
}

static DenseElementsAttr crop(DenseElementsAttr elements, ShapedType type) {
  if (type == elements.getType())
    return elements;
  if (elements.isSplat())
    return elements.resizeSplat(type);
  SmallVector<Attribute> kept;
  std::vector<int64_t> shape = type.getShape().vec();
  for (int64_t offset = 0; offset < type.getNumElements(); ++offset) {
    std::vector<int64_t> index = record::unravel(offset, shape);
    kept.push_back(elements.getValues<Attribute>()[SmallVector<uint64_t>(
        index.begin(), index.end())]);
  }
  return DenseElementsAttr::get(type, kept);
}

static void resizeShapes(ModuleOp module, Resize resize) {
  auto resizeType = [&](ShapedType type) -> ShapedType {
    return type.hasRank() ? type.cloneWith(resizeAll(type.getShape(), resize),
                                           type.getElementType())
                          : type;
  };
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](ShapedType type) {
    return std::pair<Type, WalkResult>(resizeType(type), WalkResult::skip());
  });
  replacer.addReplacement([&](DenseIntOrFPElementsAttr elements) {
    return std::pair<Attribute, WalkResult>(
        crop(elements, resizeType(elements.getType())), WalkResult::skip());
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

std::set<int64_t> bisect::listSizes(ModuleOp module,
                                    ArrayRef<record::Array> arrays) {
  std::set<int64_t> sizes;
  auto note = [&](int64_t size) { return *sizes.insert(size).first; };
  resizeNumbers(module, note);
  resizeShapes(module, note);
  for (const record::Array &array : arrays)
    resizeAll(array.shape, note);
  return sizes;
}

void bisect::shrink(Draft &draft, Resize resize, bool changesShapes) {
  resizeNumbers(*draft.module, resize);
  if (!changesShapes)
    return;
  resizeShapes(*draft.module, resize);
  for (record::Array &array : draft.arrays) {
    if (!array.type)
      continue;
    record::ArrayView corner = array.getView();
    llvm::copy(resizeAll(array.shape, resize), corner.shape.begin());
    array = record::Array::copy(corner);
  }
}
