//===- ValueLayout.cpp - How the runtime finds a value's elements ---------===//

#include "Conversion/DebugToCalls/ValueLayout.h"
#include "mlir/IR/BuiltinTypes.h"
#include "sonde/Dialect/Trace/IR/TraceAttrs.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::debug_to_calls;

/// Returns the distance between scalars in an array, or 0 for any other type.
static int64_t getScalarBytes(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getScalarBytes(complex.getElementType());
  if (type.isIndex())
    return sizeof(int64_t);
  if (!type.isIntOrFloat() || type.isTF32() || type.isInteger(0))
    return 0;
  return getPaddedBytes(type.getIntOrFloatBitWidth());
}

/// Returns the type of one slot of the array that a value is, or null.
static Type getSlotType(Type type) {
  if (auto memref = dyn_cast<BaseMemRefType>(type)) {
    auto ranked = dyn_cast<MemRefType>(type);
    bool isReadable =
        !memref.getMemorySpace() && (!ranked || ranked.isStrided());
    return isReadable ? memref.getElementType() : nullptr;
  }
  if (auto tensor = dyn_cast<RankedTensorType>(type);
      tensor && tensor.getEncoding()) {
    trace::DeviceAttr device = trace::DeviceAttr::lookup(type);
    if (!device || device.getName() != "cpu")
      return nullptr;
  }
  auto tensor = dyn_cast<TensorType>(type);
  return tensor ? tensor.getElementType() : type;
}

ValueLayout debug_to_calls::getValueLayout(Type type) {
  Type slot = getSlotType(type);
  auto vector = dyn_cast_or_null<VectorType>(slot);
  Type scalar = vector ? vector.getElementType() : slot;
  int64_t bytes = scalar ? getScalarBytes(scalar) : 0;
  // A vector packs its lanes by bits.
  if (bytes == 0 || (vector && (vector.isScalable() ||
                                (scalar.isIntOrFloat() &&
                                 scalar.getIntOrFloatBitWidth() != 8 * bytes))))
    return {};

  ValueLayout layout;
  llvm::raw_string_ostream(layout.elementType) << scalar;
  layout.elementBytes = layout.slotBytes = bytes;
  if (!vector)
    return layout;
  // An n-D vector is nested arrays of 1-D vectors, each padded to a power of 2.
  layout.laneSizes = vector.getShape().vec();
  for (int64_t size : llvm::reverse(vector.getShape())) {
    bool isInnermost = layout.laneStrides.empty();
    layout.laneStrides.insert(layout.laneStrides.begin(), layout.slotBytes);
    layout.slotBytes *=
        isInnermost ? static_cast<int64_t>(llvm::PowerOf2Ceil(size)) : size;
  }
  return layout;
}
