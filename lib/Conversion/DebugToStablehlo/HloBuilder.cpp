//===- HloBuilder.cpp - Builds StableHLO with no dialect at hand ----------===//

#include "Conversion/DebugToStablehlo/HloBuilder.h"
#include "mlir/AsmParser/AsmParser.h"

using namespace mlir;
using namespace sonde::debug_to_stablehlo;

static OperationState startOp(Location loc, StringRef name) {
  return {loc, ("stablehlo." + name).str()};
}

Value HloBuilder::op(StringRef name, Type type, ValueRange operands,
                     ArrayRef<NamedAttribute> attributes) {
  OperationState state = startOp(getLoc(), name);
  state.addTypes(type);
  state.addOperands(operands);
  state.addAttributes(attributes);
  return OpBuilder::create(state)->getResult(0);
}

Value HloBuilder::map(StringRef name, ArrayRef<Value> operands) {
  return op(name, operands.back().getType(), operands);
}

Value HloBuilder::compare(Value lhs, StringRef direction, Value rhs) {
  Attribute attr = parseAttribute(
      ("#stablehlo<comparison_direction " + direction + ">").str(), context);
  return op("compare", getTensorType(lhs).clone(getI1Type()), {lhs, rhs},
            getNamedAttr("comparison_direction", attr));
}

Value HloBuilder::convert(Value value, Type element) {
  Type type = getTensorType(value).clone(element);
  return type == value.getType() ? value : op("convert", type, value);
}

Value HloBuilder::bitcast(Value value, Type element) {
  Type type = getTensorType(value).clone(element);
  return type == value.getType() ? value : op("bitcast_convert", type, value);
}

Value HloBuilder::fill(Shape shape, Type element, double number) {
  auto type = RankedTensorType::get(shape, element);
  Attribute scalar =
      isa<FloatType>(element)
          ? Attribute(getFloatAttr(element, number))
          : getIntegerAttr(element, static_cast<int64_t>(number));
  return op("constant", type, {},
            getNamedAttr("value", DenseElementsAttr::get(type, scalar)));
}

Value HloBuilder::fillLike(Value like, double number) {
  RankedTensorType type = getTensorType(like);
  if (type.hasStaticShape())
    return fill(type.getShape(), type.getElementType(), number);
  return spreadLike(like, fill({}, type.getElementType(), number));
}

Value HloBuilder::spreadLike(Value like, Value scalar) {
  RankedTensorType type = getTensorType(like);
  if (type.hasStaticShape())
    return broadcast(scalar, type.getShape(), {});
  return op("dynamic_broadcast_in_dim",
            getTensorType(scalar).clone(type.getShape()),
            {scalar, getShape(like)}, list("broadcast_dimensions", {}));
}

Value HloBuilder::countLike(Value like) {
  RankedTensorType type = getTensorType(like);
  if (type.hasStaticShape())
    return reshape(iota(type.getNumElements(), 0), type.getShape());
  return op("dynamic_iota", type.clone(getWordType()), getShape(like),
            getNamedAttr("iota_dimension", getI64IntegerAttr(0)));
}

Value HloBuilder::getSize(Value value, int64_t axis) {
  return op("get_dimension_size", RankedTensorType::get({}, getI32Type()),
            value, getNamedAttr("dimension", getI64IntegerAttr(axis)));
}

Value HloBuilder::reshape(Value value, Shape shape) {
  Type type = getTensorType(value).clone(shape);
  return type == value.getType() ? value : op("reshape", type, value);
}

Value HloBuilder::broadcast(Value value, Shape shape, Shape axes) {
  return op("broadcast_in_dim", getTensorType(value).clone(shape), value,
            list("broadcast_dimensions", axes));
}

Value HloBuilder::iota(Shape shape, int64_t axis) {
  return op("iota", RankedTensorType::get(shape, getWordType()), {},
            getNamedAttr("iota_dimension", getI64IntegerAttr(axis)));
}

Value HloBuilder::slice(Value value, Shape starts, Shape sizes) {
  SmallVector<int64_t> limits, strides(sizes.size(), 1);
  for (auto [start, size] : llvm::zip_equal(starts, sizes))
    limits.push_back(start + size);
  return op("slice", getTensorType(value).clone(sizes), value,
            {list("start_indices", starts), list("limit_indices", limits),
             list("strides", strides)});
}

Value HloBuilder::getColumns(Value value, int64_t first, int64_t count) {
  SmallVector<int64_t> sizes(getTensorType(value).getShape());
  SmallVector<int64_t> starts(sizes.size());
  starts.back() = first;
  sizes.back() = count;
  return slice(value, starts, sizes);
}

Value HloBuilder::update(Value value, Value part, Shape starts) {
  SmallVector<Value> operands = {value, part};
  for (int64_t start : starts)
    operands.push_back(fill({}, getI32Type(), static_cast<double>(start)));
  return op("dynamic_update_slice", value.getType(), operands);
}

Value HloBuilder::concatenate(ArrayRef<Value> parts, int64_t axis) {
  SmallVector<int64_t> shape(getTensorType(parts[0]).getShape());
  for (Value part : parts.drop_front())
    shape[axis] += getTensorType(part).getDimSize(axis);
  return op("concatenate", getTensorType(parts[0]).clone(shape), parts,
            getNamedAttr("dimension", getI64IntegerAttr(axis)));
}

ValueRange HloBuilder::reduce(ArrayRef<Reduction> reductions, Shape axes) {
  SmallVector<int64_t> shape;
  for (auto [axis, size] :
       llvm::enumerate(getTensorType(reductions[0].terms).getShape()))
    if (!llvm::is_contained(axes, axis))
      shape.push_back(size);

  OperationState state = startOp(getLoc(), "reduce");
  state.addAttributes(list("dimensions", axes));
  SmallVector<Value> starts;
  for (const Reduction &each : reductions) {
    RankedTensorType type = getTensorType(each.terms);
    state.addOperands(each.terms);
    state.addTypes(type.clone(shape));
    starts.push_back(fill({}, type.getElementType(), each.start));
  }
  state.addOperands(starts);
  Block &body = state.addRegion()->emplaceBlock();
  for (Value start : llvm::concat<Value>(starts, starts))
    body.addArgument(start.getType(), getLoc());

  HloBuilder inner(*this);
  inner.setInsertionPointToEnd(&body);
  OperationState end = startOp(getLoc(), "return");
  for (auto [index, each] : llvm::enumerate(reductions))
    end.addOperands(
        inner.map(each.name, {body.getArgument(index),
                              body.getArgument(starts.size() + index)}));
  inner.OpBuilder::create(end);
  return OpBuilder::create(state)->getResults();
}
