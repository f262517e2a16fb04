//===- Abi.h - What compiled code calls -------------------------*- C++ -*-===//
//
// This is private to the pipelines and the runtime. A change here needs a new
// symbol, so that old programs keep running.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_REFERENCE_KERNELS_ABI_H
#define SONDE_REFERENCE_KERNELS_ABI_H

#include <cstdint>

namespace sonde::kernels {

/// `void(const char *texts, int64_t count, int64_t first, int64_t second)`
/// prints `count + 1` strings, with the numbers between them, and ends the
/// process with status 2.
inline constexpr const char *kFailSymbol = "sonde_fail_v1";

/// The same with a last argument `int64_t holds`, and only if that is 0.
inline constexpr const char *kRequireSymbol = "sonde_require_v1";

/// `void(Task task, void *closure, int64_t steps, int64_t costOfStep)` shares
/// the steps out among the threads.
inline constexpr const char *kParallelForSymbol = "sonde_parallel_for_v1";
using Task = void (*)(void *closure, int64_t begin, int64_t end);

/// `void(const T *lhs, const T *rhs, T *sum, const ContractionLoop *loops,
/// int64_t numLoops)` adds `*lhs * *rhs` to `*sum` at each point of the loops.
inline constexpr const char *kContractF32Symbol = "sonde_contract_f32_v1";
inline constexpr const char *kContractF64Symbol = "sonde_contract_f64_v1";

/// The strides count elements.
struct ContractionLoop {
  int64_t size, lhsStride, rhsStride, sumStride;
};

/// `void *(const void *global, int64_t bytes)` returns a global's copy on the
/// GPU.
inline constexpr const char *kUploadGlobalSymbol = "sonde_upload_global_v1";

/// A global of the GPU's code, in which the runtime puts the address of one of
/// these. A kernel that fails a check fills it in.
inline constexpr const char *kFailureRecordSymbol = "sonde_failure_v1";
struct FailureRecord {
  const char *texts;
  int64_t count, first, second;
};

} // namespace sonde::kernels

#endif // SONDE_REFERENCE_KERNELS_ABI_H
