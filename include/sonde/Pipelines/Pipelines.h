//===- Pipelines.h - Sonde's pass pipelines ---------------------*- C++ -*-===//

#ifndef SONDE_PIPELINES_PIPELINES_H
#define SONDE_PIPELINES_PIPELINES_H

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"
#include "sonde/Analysis/HostSyncOptions.h"

namespace sonde {

struct CpuPipelineOptions : mlir::PassPipelineOptions<CpuPipelineOptions> {
  CpuPipelineOptions();

  Option<SyncLevel> level;
  Option<int64_t> seed;
};

/// Adds `trace-cpu-pipeline`, which lowers traces and upstream dialects, with
/// or without probes, to the LLVM dialect. The code links
/// `libsonde_runtime.so`. The context needs `mlir::registerAllDialects` and
/// `registerAllExtensions`.
void buildCpuPipeline(mlir::OpPassManager &passes,
                      const CpuPipelineOptions &options);

} // namespace sonde

#endif // SONDE_PIPELINES_PIPELINES_H
