//===- BufferPool.h - One allocation for small buffers ----------*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_NVPTX_BUFFERPOOL_H
#define SONDE_REFERENCE_CODEGEN_NVPTX_BUFFERPOOL_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/MapVector.h"

namespace sonde::nvptx {

/// A probe needs some twenty tiny buffers. With a fixed place for each, the
/// host neither allocates them nor passes them to kernels one by one.
class BufferPool {
public:
  /// Chooses the buffers that only the flat launches of `block` use.
  explicit BufferPool(mlir::Block &block);

  /// Returns `value`, or if that is the address of a chosen buffer, the pool's
  /// address plus a constant.
  mlir::Value relocate(mlir::Value value);

  /// Removes the chosen buffers, once the launches are gone.
  void finish();

private:
  llvm::MapVector<mlir::Value, int64_t> offsets;
  mlir::Value address;
};

} // namespace sonde::nvptx

#endif // SONDE_REFERENCE_CODEGEN_NVPTX_BUFFERPOOL_H
