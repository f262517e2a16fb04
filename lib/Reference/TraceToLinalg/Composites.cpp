//===- Composites.cpp - Lowers calls by way of other calls ----------------===//
//
// Thunder leaves whole each PyTorch function that it has no rule for, and gets
// its gradients from `NAME_vjp((arguments, keywords), cotangents...)`.
//
//===----------------------------------------------------------------------===//

#include "Reference/TraceToLinalg/Lowerings.h"
#include "sonde/Dialect/Trace/IR/TraceAttrs.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

namespace {
/// Lowers calls of PyTorch's functions in the place of `call`.
struct Torch {
  Object operator()(StringRef name, ArrayRef<Object> arguments) const {
    if (call.hasFailed())
      return {};
    Object result = lowerings.torch.at(name)(
        {call.builder, call.storage, arguments, {}, call.random});
    return result.isTensor() && !result.alias
               ? call.storage.addTensor(result.value)
               : result;
  }

  Object number(int64_t value) const {
    return Scalar::getInt(call.builder, call.builder.getI64Type(), value);
  }
  Object tensor(size_t position, StringRef name) const {
    Alias *alias = call(position, name).asAlias();
    return alias ? alias : Object();
  }
  Object scale(const Object &tensor, StringRef keyword) const {
    Argument factor = call(Call::kKeyword, keyword);
    if (factor.isNone() || factor.getLiteral() == 1)
      return tensor;
    return (*this)("mul", {tensor, factor.asNumber()});
  }
  Object transpose(const Object &matrix) const {
    return (*this)("transpose", {matrix, number(0), number(1)});
  }

  const Lowerings &lowerings;
  const Call &call;
};

/// Returns the gradients of the first arguments, from the cotangent.
using Gradient = std::vector<Object> (*)(const Torch &, const Object &);
} // namespace

static Object lowerMin(const Torch &torch) {
  const Call &call = torch.call;
  Object input = torch.tensor(0, "input");
  if (call(1, "other").isTensor())
    return torch("minimum", {input, torch.tensor(1, "other")});
  if (call(1, "dim").isNone())
    return torch("amin", input);
  if (call.hasFailed())
    return {};
  int64_t dim = call(1, "dim").asDim(getRank(input.value));
  Object least = torch("amin", {input, torch.number(dim),
                                torch.number(call(2, "keepdim").asBool())});
  if (call.hasFailed())
    return {};
  Value places =
      getRank(input.value) == 0
          ? call.builder.full({}, torch.number(0).getNumber(call.builder))
          : findExtreme(call.builder, input.value, dim, false);
  return call.makeTuple(
      {least,
       call.builder.reshape(places, call.builder.getShape(least.value))});
}

/// Adds up `gradient` over the dimensions that `like` was broadcast to.
static Object sumTo(const Torch &torch, Object gradient, const Object &like) {
  if (torch.call.hasFailed())
    return {};
  TensorBuilder &builder = torch.call.builder;
  Shape shape = builder.getShape(like.value);
  for (int64_t dim = 1, rank = getRank(gradient.value); dim <= rank; ++dim)
    if (dim > getRank(like.value) || shape.end()[-dim].getStatic() == 1)
      gradient = torch("sum", {gradient, torch.number(-dim), torch.number(1)});
  return torch.call.hasFailed() ? Object()
                                : builder.reshape(gradient.value, shape);
}

static std::vector<Object> differentiateAddmm(const Torch &torch,
                                              const Object &cotangent) {
  Object scaled = torch.scale(cotangent, "alpha");
  return {
      sumTo(torch, torch.scale(cotangent, "beta"), torch.tensor(0, "input")),
      torch("mm", {scaled, torch.transpose(torch.tensor(2, "mat2"))}),
      torch("mm", {torch.transpose(torch.tensor(1, "mat1")), scaled})};
}

static std::vector<Object> differentiateDot(const Torch &torch,
                                            const Object &cotangent) {
  return {torch("mul", {cotangent, torch.tensor(1, "tensor")}),
          torch("mul", {cotangent, torch.tensor(0, "input")})};
}

static std::vector<Object> differentiateCast(const Torch &torch,
                                             const Object &cotangent) {
  return {torch.call.builder.convert(cotangent.value,
                                     getDType(torch.tensor(0, "input").value))};
}

static std::vector<Object> differentiateConstant(const Torch &torch,
                                                 const Object &) {
  TensorBuilder &builder = torch.call.builder;
  Value input = torch.tensor(0, "input").value;
  return {builder.full(builder.getShape(input),
                       Scalar::get(builder, getDType(input), 0))};
}

static std::vector<Object> differentiateSwap(const Torch &torch,
                                             const Object &cotangent) {
  return {torch("transpose", {cotangent, torch.call(1, "axis0").asNumber(),
                              torch.call(2, "axis1").asNumber()})};
}

/// Calls `gradient` with the arguments of the forward call.
static Object lowerVjp(const Lowerings &lowerings, const Call &call,
                       Gradient gradient) {
  Alias *cotangent = call(1, "cotangent").asAlias();
  if (!cotangent || call.arguments[0].elements.size() != 2)
    return call.fail("expected the forward's arguments and keywords");
  std::vector<Object> arguments = call.arguments[0].elements[0].elements;
  size_t numPositional = arguments.size();
  ArrayRef<Object> items = call.arguments[0].elements[1].elements;
  for (; items.size() >= 2; items = items.drop_front(2)) {
    auto name = dyn_cast_or_null<StringAttr>(items[0].expr);
    if (!name || items[1].isTensor())
      return call.fail("expected the forward's tensors by position");
    Object &keyword = arguments.emplace_back();
    keyword.expr = sonde::trace::KeywordAttr::get(
        name.getContext(), name, Object::getNone(name.getContext()).expr);
    keyword.elements = {items[1]};
  }
  Call forward{call.builder, call.storage, arguments, {}, call.random};
  if (!forward(0, "input").asTensor())
    return {};
  std::vector<Object> gradients = gradient({lowerings, forward}, cotangent);
  gradients.resize(numPositional, Object::getNone(call.builder.getContext()));
  return call.makeTuple(std::move(gradients));
}

void sonde::trace_to_linalg::addCompositeLowerings(Lowerings &lowerings) {
  lowerings.torch["min"] = [&](const Call &call) {
    return lowerMin({lowerings, call});
  };

  auto addGradient = [&](ArrayRef<StringRef> names, Gradient gradient) {
    for (StringRef name : names)
      lowerings.prims[(name + "_vjp").str()] = [=,
                                                &lowerings](const Call &call) {
        return lowerVjp(lowerings, call, gradient);
      };
  };
  addGradient({"addmm"}, differentiateAddmm);
  addGradient({"bfloat16", "cpu", "double", "half"}, differentiateCast);
  addGradient({"detach", "new_empty", "new_ones", "new_zeros"},
              differentiateConstant);
  addGradient({"dot"}, differentiateDot);
  addGradient({"swapaxes", "swapdims"}, differentiateSwap);
}
