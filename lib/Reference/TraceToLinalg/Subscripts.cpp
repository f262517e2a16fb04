//===- Subscripts.cpp - Lowers reads and writes by subscript --------------===//

#include "Reference/TraceToLinalg/Lowerings.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

/// Counts a negative index from the end. One that is out of range stays as it
/// is, for the error to show.
static Scalar wrapIndex(Scalar index, Scalar size) {
  index = index.toIndex();
  return select((index < 0) & (index >= -size), index + size, index);
}

/// Reads `tensor` as NumPy broadcasts it to a shape that has `index`.
static Scalar extractBroadcast(TensorBuilder &builder, Value tensor,
                               Index index) {
  Scalars source(index.take_back(getRank(tensor)));
  for (auto [position, size] :
       llvm::zip_equal(source, builder.getShape(tensor)))
    position = select(eq(size, 1), 0, position);
  return builder.extract(tensor, source);
}

static bool isIndexList(Argument list) {
  return list.isSequence() &&
         llvm::all_of(list.asElements(), [](Argument part) {
           return isIndexList(part) ||
                  (part.isNumber() && part.asNumber().getType().isInteger(64));
         });
}

/// A list of integers is one subscript, and any other sequence holds several.
static std::vector<Argument> getSubscripts(Argument key) {
  if (key.isList() && isIndexList(key) &&
      llvm::all_of(key.asElements(), std::mem_fn(&Argument::isNumber)))
    return {key};
  return key.asElements();
}

/// Thunder reads `True` as 1, which gives the trace other shapes than
/// PyTorch's.
static void checkSubscript(const Call &call, Argument subscript) {
  if (subscript.isSequence()) {
    for (Argument part : subscript.asElements())
      checkSubscript(call, part);
  } else if (subscript.isNumber() &&
             !subscript.asNumber().getType().isInteger(64)) {
    call.builder.fail("a number in a subscript has to be an integer; for a "
                      "mask, pass a tensor");
  }
}

namespace {
/// The elements that a subscript such as `[1:, None, indices]` picks.
class Selection {
public:
  Selection(const Call &call, Value tensor, ArrayRef<Argument> subscripts);

  /// Returns where in the tensor an element of the selection is.
  Scalars locate(Index index) const;

  Shape shape;

private:
  /// How one dimension of the tensor is subscripted: by `indices`, or from
  /// `start` on, in steps that dimension `along` of the selection counts.
  struct Axis {
    Scalar size, start, step;
    std::optional<size_t> along;
    Value indices;
  };
  void addSlice(Scalar size, ArrayRef<Argument> parts);

  TensorBuilder &builder;
  SmallVector<Axis> axes;
  /// The dimensions of the selection that the tensors of indices span.
  size_t indexedFrom = 0, numIndexed = 0;
};
} // namespace

void Selection::addSlice(Scalar size, ArrayRef<Argument> parts) {
  auto get = [&](size_t part, Scalar fallback) {
    return parts.empty() || parts[part].isNone()
               ? fallback
               : parts[part].asScalar(size.getType());
  };
  auto bound = [&](Scalar x) {
    return clamp(select(x < 0, x + size, x), 0, size);
  };
  Scalar start = bound(get(0, size.like(0))), step = get(2, size.like(1));
  builder.require(step > 0, "a slice's step has to be positive");
  axes.push_back({size, start, step, shape.size(), nullptr});
  shape.push_back((max(bound(get(1, size)) - start, 0) + step - 1) /
                  max(step, 1));
}

Selection::Selection(const Call &call, Value tensor,
                     ArrayRef<Argument> subscripts)
    : builder(call.builder) {
  Shape sizes = builder.getShape(tensor);
  size_t numNamed = llvm::count_if(subscripts, [](Argument subscript) {
    return !subscript.isNone() && !subscript.is("...");
  });
  if (numNamed > sizes.size()) {
    builder.fail("there are too many subscripts");
    return;
  }
  SmallVector<Shape> indexShapes;
  for (Argument subscript : subscripts) {
    if (subscript.isNone()) {
      shape.push_back(builder.getSize(1));
    } else if (subscript.is("...")) {
      for (; numNamed < sizes.size(); ++numNamed)
        addSlice(sizes[axes.size()], {});
    } else if (auto parts = subscript.getSliceParts(); !parts.empty()) {
      addSlice(sizes[axes.size()], parts);
    } else if (!subscript.isTensor() && !isIndexList(subscript)) {
      Scalar size = sizes[axes.size()];
      axes.push_back({size, wrapIndex(subscript.asNumber(), size), {}, {}, {}});
    } else {
      // Tensors that are not side by side put their dimensions first.
      indexedFrom =
          indexShapes.empty() || indexedFrom == shape.size() ? shape.size() : 0;
      Value indices = subscript.isTensor()
                          ? asIndices(call, subscript)
                          : makeTensor(call, subscript, builder.getI64Type());
      if (!indices)
        return;
      axes.push_back({sizes[axes.size()], {}, {}, {}, indices});
      indexShapes.push_back(builder.getShape(indices));
    }
  }
  while (axes.size() < sizes.size())
    addSlice(sizes[axes.size()], {});
  Shape indexed = builder.broadcastShapes(indexShapes);
  // This checks that the shapes agree.
  for (const Shape &indexShape : indexShapes)
    builder.broadcast(indexShape, indexed);
  numIndexed = indexed.size();
  shape.insert(shape.begin() + indexedFrom, indexed.begin(), indexed.end());
}

Scalars Selection::locate(Index index) const {
  Scalars position;
  for (const Axis &axis : axes) {
    if (axis.indices)
      position.push_back(
          wrapIndex(extractBroadcast(builder, axis.indices,
                                     index.slice(indexedFrom, numIndexed)),
                    axis.size));
    else if (size_t along = axis.along.value_or(0); axis.along)
      position.push_back(
          axis.start +
          axis.step * index[along + (along >= indexedFrom ? numIndexed : 0)]);
    else
      position.push_back(axis.start);
  }
  return position;
}

static bool picksByIndices(const Call &call) {
  bool hasIndices = false;
  for (Argument subscript : getSubscripts(call(1, "key"))) {
    if (!subscript.isTensor() && !subscript.isSequence())
      continue;
    // Booleans and bytes are masks.
    if (subscript.isTensor() ? !getDType(subscript.asTensor()).isInteger(32) &&
                                   !getDType(subscript.asTensor()).isInteger(64)
                             : !isIndexList(subscript))
      return false;
    hasIndices = true;
  }
  return hasIndices;
}

/// Thunder merges the indices into one, which hides those that are out of
/// range.
static Object lowerGetItem(const Call &call) {
  Value input = call(0, "a").asTensor();
  if (!input)
    return {};
  Selection selection(call, input, getSubscripts(call(1, "key")));
  if (call.hasFailed())
    return {};
  return call.builder.generate(
      selection.shape, getDType(input), [&](Index index) {
        return call.builder.extract(input, selection.locate(index));
      });
}

static Object put(const Call &call, bool accumulates) {
  TensorBuilder &builder = call.builder;
  Value input = call(0, "a").asTensor();
  if (!input)
    return {};
  Argument given = call(2, "values");
  Value values = given.isTensor()
                     ? given.asTensor()
                     : builder.full({}, given.asScalar(getDType(input)));
  checkSubscript(call, call(1, "indices"));
  std::vector<Argument> subscripts = getSubscripts(call(1, "indices"));
  if (subscripts.size() == 1 && subscripts[0].isTensor() &&
      getDType(subscripts[0].asTensor()).isInteger(1)) {
    Value mask = subscripts[0].asTensor();
    if (getRank(values) > getRank(input) - getRank(mask) || accumulates)
      return call.fail("the shape of what a mask picks depends on the data");
    Shape shape = builder.getShape(input);
    return builder.map({{mask, builder.getLoops(getRank(mask))},
                        builder.broadcast(values, shape),
                        builder.broadcast(input, shape)},
                       shape, getDType(input), [](ArrayRef<Scalar> x) {
                         return select(x[0], x[1].to(x[2].getType()), x[2]);
                       });
  }

  Selection selection(call, input, subscripts);
  if (ArrayRef<Scalar> shape = selection.shape;
      getRank(values) > static_cast<int64_t>(shape.size()))
    values = builder.reshape(
        values, ArrayRef(builder.getShape(values)).take_back(shape.size()));
  // This checks that the shapes agree.
  builder.broadcast(values, selection.shape);
  if (call.hasFailed())
    return {};
  return scatter(
      builder, input, selection.shape, accumulates, [&](Index index) {
        return TensorBuilder::Store{selection.locate(index),
                                    extractBroadcast(builder, values, index)};
      });
}

void sonde::trace_to_linalg::addSubscriptLowerings(Lowerings &lowerings) {
  for (StringRef name : {"__getitem__", "getitem"}) {
    lowerings.correct(name, lowerGetItem, picksByIndices);
    lowerings.preconditions[name] = [](const Call &call) {
      checkSubscript(call, call(1, "key"));
    };
  }
  lowerings.addToBoth("index_put", [](const Call &call) {
    return put(call, call(3, "accumulate").asBool());
  });
  lowerings.prims["copy_with_setitem"] = [](const Call &call) {
    return put(call, /*accumulates=*/false);
  };
}
