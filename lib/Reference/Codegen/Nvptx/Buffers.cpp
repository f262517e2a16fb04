//===- Buffers.cpp - Device buffers, as the host sees them ----------------===//

#include "Reference/Codegen/Nvptx/Buffers.h"
#include "Support/DeviceMemory.h"
#include "Support/Walks.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sonde;

bool nvptx::isOnDevice(Value value) {
  auto type = dyn_cast<BaseMemRefType>(value.getType());
  if (!type)
    return false;
  auto allocation = skipViews(value).getDefiningOp<gpu::AllocOp>();
  return isGlobalMemory(type) || (allocation && !allocation.getHostShared());
}

int64_t nvptx::countBytes(Operation *scope, MemRefType type) {
  return type.getNumElements() *
         llvm::PowerOf2Ceil(DataLayout::closest(scope)
                                .getTypeSize(type.getElementType())
                                .getFixedValue());
}

/// Adds the shift of a `memref.view` itself, as upstream's folding may drop it.
static Value getAddress(ImplicitLocOpBuilder &builder, Value buffer) {
  Value source = buffer;
  while (auto view = source.getDefiningOp<ViewLikeOpInterface>()) {
    source = view.getViewSource();
    if (auto shifted = dyn_cast<memref::ViewOp>(*view))
      return arith::AddIOp::create(builder, getAddress(builder, source),
                                   shifted.getByteShift());
  }
  return memref::ExtractAlignedPointerAsIndexOp::create(builder, buffer);
}

SmallVector<Value> nvptx::packBuffer(ImplicitLocOpBuilder &builder,
                                     Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  auto [strides, offset] = type.getStridesAndOffset();
  SmallVector<Value> words = {getAddress(builder, buffer)};
  memref::ExtractStridedMetadataOp layout;
  auto add = [&](int64_t known, unsigned result) {
    if (ShapedType::isStatic(known))
      return;
    if (!layout)
      layout = memref::ExtractStridedMetadataOp::create(builder, buffer);
    words.push_back(layout.getResult(result));
  };
  // A constant needs no parameter of the kernel.
  auto widening = buffer.getDefiningOp<memref::CastOp>();
  auto source =
      widening ? dyn_cast<MemRefType>(widening.getSource().getType()) : nullptr;
  if (int64_t known = source ? source.getStridesAndOffset().second : offset;
      known != offset && ShapedType::isStatic(known))
    words.push_back(arith::ConstantIndexOp::create(builder, known));
  else
    add(offset, 1);
  for (auto [dim, size, stride] : llvm::enumerate(type.getShape(), strides)) {
    add(size, 2 + dim);
    add(stride, 2 + type.getRank() + dim);
  }
  return words;
}

Value nvptx::unpackBuffer(ImplicitLocOpBuilder &builder, MemRefType type,
                          Value pointer, function_ref<Value()> takeWord) {
  Location loc = builder.getLoc();
  auto get = [&](int64_t known) -> Value {
    if (ShapedType::isStatic(known))
      return arith::ConstantIntOp::create(builder, builder.getI64Type(), known);
    return arith::IndexCastOp::create(builder, builder.getI64Type(),
                                      takeWord());
  };
  // Memory spaces are gone by the time the two casts meet.
  auto descriptor = MemRefDescriptor::poison(
      builder, loc,
      LLVMTypeConverter(builder.getContext())
          .convertType(
              MemRefType(MemRefType::Builder(type).setMemorySpace(nullptr))));
  auto [strides, offset] = type.getStridesAndOffset();
  descriptor.setAllocatedPtr(builder, loc, pointer);
  descriptor.setAlignedPtr(builder, loc, pointer);
  descriptor.setOffset(builder, loc, get(offset));
  for (auto [dim, size, stride] : llvm::enumerate(type.getShape(), strides)) {
    descriptor.setSize(builder, loc, dim, get(size));
    descriptor.setStride(builder, loc, dim, get(stride));
  }
  return UnrealizedConversionCastOp::create(builder, type, Value(descriptor))
      .getResult(0);
}
