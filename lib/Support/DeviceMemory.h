//===- DeviceMemory.h - The memory space of a GPU's buffers -----*- C++ -*-===//

#ifndef SONDE_SUPPORT_DEVICEMEMORY_H
#define SONDE_SUPPORT_DEVICEMEMORY_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace sonde {

/// Returns the space that NVVM and AMDGPU both give to global memory.
inline mlir::Attribute getGlobalMemorySpace(mlir::MLIRContext *context) {
  return mlir::Builder(context).getI64IntegerAttr(1);
}

inline bool isGlobalMemory(mlir::BaseMemRefType type) {
  mlir::Attribute space = type.getMemorySpace();
  if (auto number = llvm::dyn_cast_or_null<mlir::IntegerAttr>(space))
    return number.getValue().isOne();
  auto named = llvm::dyn_cast_or_null<mlir::gpu::AddressSpaceAttr>(space);
  return named && named.getValue() == mlir::gpu::AddressSpace::Global;
}

} // namespace sonde

#endif // SONDE_SUPPORT_DEVICEMEMORY_H
