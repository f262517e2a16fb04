//===- app.c - Calls the compiled program, with a callback ----------------===//

#include "sonde/Runtime/Runtime.h"

#include <stdio.h>

float square(float x);

static const char *show(const SondeHit *hit, void *count) {
  ++*(int *)count;
  SondeValue result = sondeHitGetValue(hit, 0);
  printf("%s: %s starts with %g\n", sondeHitGetName(hit),
         sondeValueGetType(result), sondeValueGetDouble(result, 0));
  return NULL;
}

int main(void) {
  int count = 0;
  sondeSetCallbacks(NULL, show, &count);
  // With no folder, the callbacks run and nothing is stored.
  if (sondeStartRun(NULL))
    return 1;
  float result = square(3);
  printf("square(3) = %g, after %d hits\n", result, count);
  return 0;
}
