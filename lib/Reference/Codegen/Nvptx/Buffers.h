//===- Buffers.h - Device buffers, as the host sees them --------*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_NVPTX_BUFFERS_H
#define SONDE_REFERENCE_CODEGEN_NVPTX_BUFFERS_H

#include "mlir/IR/Builders.h"

namespace sonde::nvptx {

/// Returns true for a memref in global memory, or from `gpu.alloc`.
bool isOnDevice(mlir::Value value);

/// Returns no fewer bytes than a buffer of a static shape takes.
int64_t countBytes(mlir::Operation *scope, mlir::MemRefType type);

/// Returns the buffer's address, and then what its type leaves open of its
/// offset, sizes and strides. All are indices.
llvm::SmallVector<mlir::Value> packBuffer(mlir::ImplicitLocOpBuilder &builder,
                                          mlir::Value buffer);

/// Undoes `packBuffer`, from a pointer and a function that gives the next word.
mlir::Value unpackBuffer(mlir::ImplicitLocOpBuilder &builder,
                         mlir::MemRefType type, mlir::Value pointer,
                         llvm::function_ref<mlir::Value()> takeWord);

} // namespace sonde::nvptx

#endif // SONDE_REFERENCE_CODEGEN_NVPTX_BUFFERS_H
