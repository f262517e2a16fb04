//===- Run.h - C API that stores and judges runs ------------------*- C -*-===//
//
// For a runtime that executes a probed program in its own way. It hands in the
// plan from `trace-export-plan`, and then what each probe saw. The result is a
// run folder, with the blame that Sonde's own runtime gives.
//
// The library needs neither MLIR nor OpenMP. A function that returns a string
// returns NULL on success, and else a message that is valid until the next call
// on that run. One thread at a time may use a run.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_C_RUN_H
#define SONDE_C_RUN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SONDE_RUN_API __attribute__((visibility("default")))

/// What a hit saw of one value. A complex element counts by its magnitude.
typedef struct SondeSummary {
  int64_t nans, infinities, zeros;
  /// Where the first of each is, in row-major order, or -1 if that is unknown.
  int64_t firstNan, firstInfinity;
  /// Of the finite elements. The deviation is the population's.
  double min, max, mean, deviation;
  /// If true, all that counts is whether `nans` and `infinities` are zero. That
  /// is enough for blame.
  bool isRough;
  /// With `hasHash`, the XXH3 of the elements' bytes in row-major order.
  bool hasHash;
  uint64_t hash;
} SondeSummary;

/// One of the values of a probe. Its memory stays the caller's.
typedef struct SondeSeenValue {
  /// The MLIR type of an element, such as `f32`, or NULL if it has no data.
  const char *elementType;
  size_t rank;
  const int64_t *sizes;
  /// Its summary, or NULL to have that made from `elements`.
  const SondeSummary *summary;
  /// The elements in the host's memory, or NULL. With them, blame follows
  /// single elements, and the value can be dumped.
  const void *elements;
  /// In bytes, or NULL for row-major order.
  const int64_t *strides;
} SondeSeenValue;

typedef struct SondeRun SondeRun;

SONDE_RUN_API SondeRun *sondeRunCreate(void);
/// A run that was not closed stays incomplete.
SONDE_RUN_API void sondeRunDestroy(SondeRun *run);

/// Takes the options of `sondeSetOption`, before the run is opened. No variable
/// of the environment sets them. By default "probes" is "nan".
SONDE_RUN_API const char *sondeRunSetOption(SondeRun *run, const char *name,
                                            const char *value);

/// `folder` must be new, empty or a run folder. Under a launcher, this process
/// writes its rank's part of it.
SONDE_RUN_API const char *sondeRunOpen(SondeRun *run, const char *folder);

/// Takes the JSON text of a plan, and sets `plan` to its number in this run.
SONDE_RUN_API const char *sondeRunAddPlan(SondeRun *run, const char *json,
                                          size_t *plan);

/// Adds the next hit of the probe, or the exit, at a position of a plan. It
/// takes all of the probe's values. `header` may be NULL. Hand in the hits in
/// the order in which they happened.
SONDE_RUN_API const char *sondeRunAddHit(SondeRun *run, size_t plan,
                                         size_t probe,
                                         const SondeSeenValue *values,
                                         size_t numValues, const char *header);

/// The same as `sondeRunAddPlan`, for the manifest of a table of probes.
SONDE_RUN_API const char *sondeRunAddManifest(SondeRun *run, const char *json,
                                              size_t *plan);

/// Judges the table that one call of a program has returned, and stores each
/// probe's last hit. `rows` is NULL, or has a value for each row, whose
/// elements can then be dumped. `chosen` is NULL, or says for each probe
/// whether to store it.
SONDE_RUN_API const char *sondeRunAddTable(SondeRun *run, size_t plan,
                                           const SondeSeenValue *table,
                                           const SondeSeenValue *rows,
                                           const bool *chosen);

/// Dumps a result, a gradient or a written argument, if the dump probe has
/// room. A diff pairs these by their names, and then by their order.
SONDE_RUN_API const char *sondeRunAddResult(SondeRun *run, const char *name,
                                            const SondeSeenValue *value);

/// Says that the program gave a NaN, which it does not give with its probes.
SONDE_RUN_API const char *sondeRunAddVanishedNan(SondeRun *run);

/// Names a part of the program that could not be judged. A report or a diff of
/// the run then does not pass.
SONDE_RUN_API const char *sondeRunAddGap(SondeRun *run, const char *what);

/// Says which step of training the next hits are of, counting from 0.
SONDE_RUN_API void sondeRunSetStep(SondeRun *run, uint64_t step);

/// Says how many steps the program has taken. By default, the latest step that
/// was set is the last.
SONDE_RUN_API void sondeRunSetNumSteps(SondeRun *run, uint64_t count);

/// Returns true while the dump probe is on and has room. Once it is false, no
/// elements need be kept for it.
SONDE_RUN_API bool sondeRunCanDump(SondeRun *run);

/// Stores "step.mlir" or "nan/reproducer.py" as a part of the run.
SONDE_RUN_API const char *sondeRunAddFile(SondeRun *run, const char *name,
                                          const char *text);

/// Returns the absolute path of this rank's part of the folder, or "".
SONDE_RUN_API const char *sondeRunGetFolder(SondeRun *run);

/// Returns true once a NaN, or an infinite loss, has left the program.
SONDE_RUN_API bool sondeRunHasNan(SondeRun *run);

/// Completes the run folder, and keeps it for `sondeRunResume`.
SONDE_RUN_API const char *sondeRunPause(SondeRun *run);
/// The same for a program that reads its run and then goes on. All is written,
/// but the run stays incomplete, as the program may yet be killed.
SONDE_RUN_API const char *sondeRunInterrupt(SondeRun *run);
SONDE_RUN_API const char *sondeRunResume(SondeRun *run);

/// Completes the run folder, and leaves it to others.
SONDE_RUN_API const char *sondeRunClose(SondeRun *run);

//===----------------------------------------------------------------------===//
// Looking at elements. These need no run, and are thread-safe.
//===----------------------------------------------------------------------===//

typedef struct SondeElementType SondeElementType;

/// Returns NULL unless `name` is the MLIR type of a number.
SONDE_RUN_API const SondeElementType *sondeGetElementType(const char *name);

// NOLINTNEXTLINE(performance-enum-size): C has no smaller one.
enum { SondeHasNan = 1, SondeHasInfinity = 2 };

/// Returns which of the two are among elements that lie side by side. It runs
/// at the speed of memory. A NaN may hide the infinities.
SONDE_RUN_API int sondeFindSpecials(const SondeElementType *type,
                                    const void *elements, int64_t count);

/// The same for any value with elements. Returns -1 if it is malformed.
SONDE_RUN_API int sondeFindSpecialsIn(const SondeSeenValue *value);

/// Returns false if the value is malformed, or has no elements.
SONDE_RUN_API bool sondeSummarize(const SondeSeenValue *value,
                                  SondeSummary *summary);

/// Returns 1 if `name` matches one of a list of patterns, as "select" takes
/// them, and else 0. Returns -1 if the list is malformed.
SONDE_RUN_API int sondeMatches(const char *patterns, const char *name);

#ifdef __cplusplus
}
#endif

#endif // SONDE_C_RUN_H
