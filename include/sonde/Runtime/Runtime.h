//===- Runtime.h - C ABI of libsonde_runtime --------------------*- C++ -*-===//
//
// A program that went through `trace-lower-debug` calls this library at each
// probe. The library calls the user's callbacks, and records the hits and the
// headers that they return in a run folder.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_RUNTIME_RUNTIME_H
#define SONDE_RUNTIME_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SONDE_API __attribute__((visibility("default")))

/// Grows when functions are added. None is ever removed or changed.
#define SONDE_RUNTIME_VERSION 1

/// Returns the `SONDE_RUNTIME_VERSION` of the library that is loaded.
SONDE_API int sondeGetRuntimeVersion(void);

//===----------------------------------------------------------------------===//
// Callbacks
//===----------------------------------------------------------------------===//

/// One execution of one probe. It, its values and their data belong to the
/// program, and are valid until the callback returns.
typedef struct SondeHit SondeHit;

/// Returns the probe's header, or NULL for none. The runtime copies the string
/// on return, so a thread-local buffer will do. A callback runs on the thread
/// that hit the probe, and several may run at once.
typedef const char *(*SondeCallback)(const SondeHit *hit, void *userData);

/// Sets the callbacks for pre and post probes. Either may be NULL. Call it
/// while no instrumented code runs.
SONDE_API void sondeSetCallbacks(SondeCallback pre, SondeCallback post,
                                 void *userData);

/// The probe's name, which no other probe of its module has.
SONDE_API const char *sondeHitGetName(const SondeHit *hit);
/// The op that the probe observes, such as `arith.addf`.
SONDE_API const char *sondeHitGetOp(const SondeHit *hit);
SONDE_API bool sondeHitIsPost(const SondeHit *hit);
/// The op's innermost frame in the user's code: "" and 0 where unknown.
SONDE_API const char *sondeHitGetFile(const SondeHit *hit);
SONDE_API unsigned sondeHitGetLine(const SondeHit *hit);
SONDE_API unsigned sondeHitGetColumn(const SondeHit *hit);
/// Counts this probe's hits in this run, from 1.
SONDE_API uint64_t sondeHitGetNumber(const SondeHit *hit);

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

/// A read-only array; a scalar has rank 0. The fields are private.
typedef struct SondeValue {
  const SondeHit *hit;
  size_t index;
} SondeValue;

/// A hit's values are the op's results, if it is a post probe, and then the
/// op's operands.
SONDE_API size_t sondeHitGetNumValues(const SondeHit *hit);
SONDE_API size_t sondeHitGetNumResults(const SondeHit *hit);
SONDE_API SondeValue sondeHitGetValue(const SondeHit *hit, size_t index);

/// The MLIR type, such as `tensor<?x4xf32>`.
SONDE_API const char *sondeValueGetType(SondeValue value);
/// The trace's name for the value, or "".
SONDE_API const char *sondeValueGetVariable(SondeValue value);

/// The MLIR type of an element, such as `f32`, `ui8` or `complex<f64>`. It is
/// NULL if the value has no data that the host can read, as a token or a buffer
/// on a device has not; such a value has rank 0 and no elements.
SONDE_API const char *sondeValueGetElementType(SondeValue value);
SONDE_API size_t sondeValueGetElementBytes(SondeValue value);

/// A vector's dimensions follow those of the array that holds it.
SONDE_API size_t sondeValueGetRank(SondeValue value);
SONDE_API int64_t sondeValueGetSize(SondeValue value, size_t dimension);
/// In bytes. It may be zero or negative.
SONDE_API int64_t sondeValueGetStride(SondeValue value, size_t dimension);
SONDE_API int64_t sondeValueGetNumElements(SondeValue value);

/// Returns the address of an element, counting in row-major order, or NULL if
/// there is no such element.
SONDE_API const void *sondeValueGetElement(SondeValue value, int64_t index);

/// Returns an element as a double, the real part if it is complex. A signless
/// integer wider than a bit reads as signed. Returns NaN if there is no such
/// element.
SONDE_API double sondeValueGetDouble(SondeValue value, int64_t index);

//===----------------------------------------------------------------------===//
// Runs
//===----------------------------------------------------------------------===//

// Unless the program calls sondeStartRun, the first hit starts a run in
// $SONDE_RUN_DIR, or in ./sonde-run, and exit finishes it. Call these while
// no instrumented code runs. They return NULL, or a message that is valid until
// the next call of one of them.

/// Sets an option for the runs that start after this, in place of its
/// environment variable. "probes" lists the built-in probes, as in "nan,stats";
/// docs/built-in-probes.md has the others.
SONDE_API const char *sondeSetOption(const char *name, const char *value);

/// Finishes the current run and starts one in `folder`, which must be new,
/// empty or a run folder. With NULL or "", callbacks run but nothing is stored.
SONDE_API const char *sondeStartRun(const char *folder);

/// Completes the run folder. Later hits are not stored.
SONDE_API const char *sondeFinishRun(void);

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

/// Sets how many threads run the code of `trace-cpu-pipeline`. With 0, the
/// default, OpenMP decides.
SONDE_API void sondeSetNumThreads(unsigned count);

#ifdef __cplusplus
}
#endif

#endif // SONDE_RUNTIME_RUNTIME_H
