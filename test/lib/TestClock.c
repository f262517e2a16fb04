//===- TestClock.c - A clock that moves only when it is told to -----------===//
//
// It is preloaded, so that a test of the time probe depends on no real time.
//
//===----------------------------------------------------------------------===//

#include "sonde/Runtime/Runtime.h"

#include <time.h>

static long milliseconds;

// NOLINTNEXTLINE(readability-identifier-naming)
int clock_gettime(clockid_t clock, struct timespec *now) {
  now->tv_sec = milliseconds / 1000;
  now->tv_nsec = milliseconds % 1000 * 1000000;
  return 0;
}

static const char *takeASecond(const SondeHit *hit, void *userData) {
  milliseconds += 1000;
  return NULL;
}

void testSlowCallbacks(void) {
  sondeSetCallbacks(takeASecond, takeASecond, NULL);
}
void testWork(void) { milliseconds += 5; }
