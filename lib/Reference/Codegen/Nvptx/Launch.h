//===- Launch.h - Launches with one flat range of threads -------*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_NVPTX_LAUNCH_H
#define SONDE_REFERENCE_CODEGEN_NVPTX_LAUNCH_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace sonde::nvptx {

inline constexpr int64_t kThreadsInBlock = 256, kThreadsInWarp = 32;

/// Marks the launches of `buildLaunch`, as against a program's own.
inline constexpr llvm::StringLiteral kFlatAttrName = "sonde.flat";

/// The points of a box, counted in row-major order.
struct Box {
  /// Returns nothing if a size is not constant.
  std::optional<int64_t> getStaticCount() const;
  mlir::Value count(mlir::ImplicitLocOpBuilder &builder) const;
  llvm::SmallVector<mlir::Value> getPoint(mlir::ImplicitLocOpBuilder &builder,
                                          mlir::Value number) const;

  llvm::SmallVector<mlir::Value> sizes;
};

/// Builds a launch in which `numThreads` threads run what `buildBody` builds.
/// It gets the thread's number.
void buildLaunch(mlir::ImplicitLocOpBuilder &builder, mlir::Value numThreads,
                 llvm::function_ref<void(mlir::Value)> buildBody);

} // namespace sonde::nvptx

#endif // SONDE_REFERENCE_CODEGEN_NVPTX_LAUNCH_H
