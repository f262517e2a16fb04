//===- TestCallbacks.c - Callbacks and helpers for the runtime's tests ----===//

#include "sonde/Runtime/Runtime.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>

static const char *printHit(const SondeHit *hit, void *userData) {
  printf("%s: %s of %s at %s:%u:%u, hit %llu, %zu of %zu values are results\n",
         (const char *)userData, sondeHitGetName(hit), sondeHitGetOp(hit),
         sondeHitGetFile(hit), sondeHitGetLine(hit), sondeHitGetColumn(hit),
         (unsigned long long)sondeHitGetNumber(hit), sondeHitGetNumResults(hit),
         sondeHitGetNumValues(hit));
  // One index past the end shows what a mistaken callback gets.
  for (size_t i = 0; i <= sondeHitGetNumValues(hit); ++i) {
    SondeValue value = sondeHitGetValue(hit, i);
    printf("  '%s', %zu bytes, strides", sondeValueGetType(value),
           sondeValueGetElementBytes(value));
    for (size_t j = 0; j < sondeValueGetRank(value); ++j)
      printf(" %lld", (long long)sondeValueGetStride(value, j));
    printf(", past the end %g\n",
           sondeValueGetDouble(value, sondeValueGetNumElements(value)));
  }
  return NULL;
}

static const char *countHit(const SondeHit *hit, void *userData) {
  static _Thread_local char header[32];
  snprintf(header, sizeof header, "hit %llu",
           (unsigned long long)sondeHitGetNumber(hit));
  return header;
}

static const char *returnAwkwardText(const SondeHit *hit, void *userData) {
  return sondeHitGetNumber(hit) == 500 ? "\"quoted\"\\\nimport os \xff" : NULL;
}

void testPrintHits(void) { sondeSetCallbacks(NULL, printHit, "post"); }
void testCountHits(void) { sondeSetCallbacks(countHit, countHit, NULL); }
void testAwkwardHeader(void) {
  sondeSetCallbacks(NULL, returnAwkwardText, NULL);
}
void testKill(void) { raise(SIGKILL); }

static void setOption(const char *name, const char *value) {
  const char *error = sondeSetOption(name, value);
  printf("%s=%s: %s\n", name, value, error ? error : "ok");
}

void testSetOptions(void) {
  setOption("probes", "nan");
  setOption("probes", "nun");
  setOption("colour", "red");
}

void testStartRun(int64_t number) {
  char folder[32];
  snprintf(folder, sizeof folder, "run%lld", (long long)number);
  const char *error = sondeStartRun(folder);
  printf("start %s: %s\n", folder, error ? error : "ok");
}

void testFinishRun(void) {
  const char *error = sondeFinishRun();
  printf("finish: %s\n", error ? error : "ok");
}

static void *callBody(void *body) {
  (*(void (**)(void))body)();
  return NULL;
}

void testInFourThreads(void (*body)(void)) {
  pthread_t threads[4];
  for (int i = 0; i < 4; ++i)
    pthread_create(&threads[i], NULL, callBody, (void *)&body);
  for (int i = 0; i < 4; ++i)
    pthread_join(threads[i], NULL);
}
