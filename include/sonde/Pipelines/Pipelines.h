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

struct GpuPipelineOptions : mlir::PassPipelineOptions<GpuPipelineOptions> {
  GpuPipelineOptions();

  Option<SyncLevel> level;
  Option<int64_t> seed;
  Option<bool> probes;
  Option<std::string> manifest;
  Option<std::string> chip;
  Option<unsigned> ptx;
  Option<std::string> toolkit;
};

/// Adds `trace-gpu-pipeline`, which lowers the same programs to PTX for NVIDIA
/// GPUs, and to the LLVM code that launches it. Probes become a returned table.
/// The code links `libsonde_cuda.so`.
void buildGpuPipeline(mlir::OpPassManager &passes,
                      const GpuPipelineOptions &options);

} // namespace sonde

#endif // SONDE_PIPELINES_PIPELINES_H
