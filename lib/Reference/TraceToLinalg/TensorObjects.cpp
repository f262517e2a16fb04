//===- TensorObjects.cpp - Lowers copies, casts and queries of tensors ----===//

#include "Dialect/Trace/IR/PythonTypes.h"
#include "Reference/TraceToLinalg/Lowerings.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

static Object returnInput(const Call &call) {
  if (call.arguments.empty())
    return call.fail("the argument 'input' is missing");
  return call.arguments[0];
}

static Object returnNone(const Call &call) {
  return Object::getNone(call.builder.getContext());
}

static Object lowerClone(const Call &call) {
  Alias *input = call(0, "input").asAlias();
  if (!input)
    return {};
  if (call(Call::kKeyword, "memory_format").is("torch.contiguous_format"))
    return input->value;
  return call.storage.addTensor(input->value, input);
}

static Object lowerContiguous(const Call &call) {
  Alias *input = call(0, "input").asAlias();
  if (!input)
    return {};
  return input->isContiguous() ? Object(input) : Object(input->value);
}

static Object copy(const Call &call, Argument source, Argument destination) {
  Alias *target = destination.asAlias();
  if (!target)
    return {};
  TensorBuilder &builder = call.builder;
  Shape shape = builder.getShape(target->value);
  Type dtype = getDType(target->value);
  call.storage.write(
      target, source.isTensor()
                  ? builder.rearrange(
                        builder.broadcast(
                            builder.convert(source.asTensor(), dtype), shape),
                        shape)
                  : builder.full(shape, source.asScalar(dtype)));
  return target;
}

static Object convert(const Call &call, Type dtype) {
  Argument input = call(0, "input");
  if (!input.isTensor())
    return input.asScalar(dtype);
  if (getDType(input.asTensor()) == dtype)
    return input.asAlias();
  return call.storage.addTensor(call.builder.convert(input.asTensor(), dtype),
                                input.asAlias());
}

static Object lowerConvert(const Call &call) {
  Type dtype = call.getResultDType();
  return convert(call, dtype ? dtype : call(1, "dtype").asDType());
}

static Object lowerItem(const Call &call) {
  Value input = call(0, "input").asTensor();
  if (!input)
    return {};
  Type dtype = getDType(input);
  if (isa<FloatType>(dtype))
    dtype = call.builder.getF64Type();
  else if (dtype.isInteger() && !dtype.isInteger(1))
    dtype = call.builder.getI64Type();
  return call(0, "input").asScalar(dtype);
}

static Object lowerShape(const Call &call) {
  Value input = call(0, "input").asTensor();
  if (!input)
    return {};
  std::vector<Object> sizes;
  for (Scalar size : call.builder.getShape(input))
    sizes.emplace_back(size.to(call.builder.getI64Type()));
  return call.makeTuple(std::move(sizes));
}

static Object lowerRank(const Call &call) {
  Value input = call(0, "input").asTensor();
  return Scalar::getInt(call.builder, call.builder.getI64Type(),
                        input ? getRank(input) : 0);
}

static unsigned getBits(Type type) {
  return std::max(type.getIntOrFloatBitWidth(), 8U);
}

/// A change of width changes the last size. The bytes are little-endian.
static Value bitcast(TensorBuilder &builder, Value input, Type dtype) {
  auto getBitsType = [&](Type type) {
    return builder.getIntegerType(getBits(type), /*isSigned=*/false);
  };
  IntegerType from = getBitsType(getDType(input)), to = getBitsType(dtype);
  Shape shape = builder.getShape(input);
  if (from != to)
    shape.back() = shape.back() * from.getWidth() / to.getWidth();

  Type word = getBitsType(builder.getI64Type());
  auto read = [&](Index index, function_ref<Scalar(Scalar)> getLast) {
    Scalars source(index);
    if (from != to)
      source.back() = getLast(index.back());
    Scalar element = builder.extract(input, source);
    return (element.isFloat() ? element.bitcast(from) : element.to(from))
        .to(word);
  };
  return builder.generate(shape, dtype, [&](Index index) {
    Scalar bits = Scalar::getInt(builder, word, 0);
    if (unsigned parts = from.getWidth() / to.getWidth(); parts > 1)
      bits = read(index, [&](Scalar last) { return last / parts; }) >>
             (index.back() % parts * to.getWidth()).to(word);
    for (unsigned part = 0, parts = to.getWidth() / from.getWidth();
         part < parts; ++part)
      bits =
          bits | read(index, [&](Scalar last) { return last * parts + part; })
                     << part * from.getWidth();
    return isa<FloatType>(dtype) ? bits.to(to).bitcast(dtype) : bits.to(to);
  });
}

static Object lowerBitcast(const Call &call) {
  TensorBuilder &builder = call.builder;
  Alias *input = call(0, "src").asAlias();
  Type to = call(1, "dtype").asDType();
  if (call.hasFailed() || !to.isIntOrFloat() ||
      !getDType(input->value).isIntOrFloat())
    return call.fail("it cannot take complex numbers");
  Type from = getDType(input->value);
  Dims strides = input->strides;
  if (strides.empty() && getBits(from) != getBits(to))
    return call.fail("a tensor of rank 0 cannot change its width");
  for (size_t dim = 0; dim + 1 < strides.size(); ++dim)
    strides[dim] = strides[dim] * getBits(from) / getBits(to);
  return call.storage.addView(
      input, strides,
      [=, &builder](Value tensor) { return bitcast(builder, tensor, to); },
      [=, &builder](Value tensor) { return bitcast(builder, tensor, from); });
}

static ViewFn joinParts(TensorBuilder &builder) {
  return [&builder](Value pairs) {
    Shape shape = builder.getShape(pairs);
    builder.require(eq(shape.pop_back_val(), 2), "expected pairs of floats");
    SmallVector<Access> parts(2, {pairs, builder.getLoops(shape.size())});
    for (auto [position, part] : llvm::enumerate(parts))
      part.indices.push_back(builder.getAffineConstantExpr(position));
    return builder.map(
        parts, shape, ComplexType::get(getDType(pairs)),
        [](ArrayRef<Scalar> x) { return makeComplex(x[0], x[1]); });
  };
}

static ViewFn splitParts(TensorBuilder &builder) {
  return [&builder](Value numbers) {
    int64_t rank = getRank(numbers);
    Shape shape = builder.getShape(numbers);
    shape.push_back(builder.getSize(2));
    return builder.map(Access{numbers, builder.getLoops(rank)}, shape,
                       cast<ComplexType>(getDType(numbers)).getElementType(),
                       [&](ArrayRef<Scalar> x) {
                         return select(eq(builder.getLoopIndex(rank), 0),
                                       getReal(x[0]), getImaginary(x[0]));
                       });
  };
}

static Object lowerViewAsComplex(const Call &call) {
  Alias *input = call(0, "input").asAlias();
  if (!input || !isa<FloatType>(getDType(input->value)) ||
      getRank(input->value) == 0)
    return call.fail("expected pairs of floats");
  Dims strides(ArrayRef(input->strides).drop_back());
  for (int64_t &stride : strides)
    stride /= 2;
  return call.storage.addView(input, strides, joinParts(call.builder),
                              splitParts(call.builder));
}

static Object lowerViewAsReal(const Call &call) {
  Alias *input = call(0, "input").asAlias();
  if (!input || !isa<ComplexType>(getDType(input->value)))
    return call.fail("expected complex numbers");
  Dims strides = input->strides;
  for (int64_t &stride : strides)
    stride *= 2;
  strides.push_back(1);
  return call.storage.addView(input, strides, splitParts(call.builder),
                              joinParts(call.builder));
}

void sonde::trace_to_linalg::addTensorObjectLowerings(Lowerings &lowerings) {
  // Every tensor is on the host, and no gradients are recorded.
  for (StringRef name :
       {"construct_tuple", "cpu", "cuda", "detach", "device_put",
        "numpy_array_to_torch_tensor", "shallow_copy", "update_aliases"})
    lowerings.addToBoth(name, returnInput);
  for (StringRef name :
       {"_set_grad_enabled_with_warning", "autocast_enter", "autocast_exit",
        "clear_collection", "clear_mutable_collection", "comment", "put_grad",
        "sink"})
    lowerings.addToBoth(name, returnNone);

  for (auto [method, dtype] : {std::pair<StringRef, StringRef>{"bool", "b8"},
                               {"bfloat16", "bf16"},
                               {"byte", "ui8"},
                               {"char", "i8"},
                               {"double", "f64"},
                               {"float", "f32"},
                               {"half", "f16"},
                               {"int", "i32"},
                               {"long", "i64"},
                               {"short", "i16"}})
    lowerings.torch[method] = [dtype = dtype](const Call &call) {
      return convert(call,
                     trace::lookupDType(call.builder.getContext(), dtype));
    };

  lowerings.addToBoth("bitcast", lowerBitcast);
  lowerings.addToBoth("clone", lowerClone);
  lowerings.addToBoth("item", lowerItem);
  lowerings.prims["convert_element_type"] = lowerings.torch["to"] =
      lowerConvert;
  lowerings.prims["copy_"] = [](const Call &call) {
    return copy(call, call(0, "copy_from"), call(1, "copy_to"));
  };
  lowerings.prims["shape"] = lowerShape;
  lowerings.prims["stride_order"] = lowerings.torch["contiguous"] =
      lowerContiguous;
  lowerings.torch["copy_"] = [](const Call &call) {
    // The executor's form of the prim can be printed as a method too.
    if (!call(Call::kKeyword, "grad_enabled").isNone())
      return copy(call, call(0, "copy_from"), call(1, "copy_to"));
    return copy(call, call(1, "src"), call(0, "self"));
  };
  lowerings.torch["dim"] = lowerRank;
  lowerings.torch["view_as_complex"] = lowerViewAsComplex;
  lowerings.torch["view_as_real"] = lowerViewAsReal;
}
