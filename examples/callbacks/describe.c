//===- describe.c - Callbacks that describe each value --------------------===//
//
// Load this library after the runtime, and each probe's header says what the
// probe saw:
//
//   post arith.mulf: f32[3] {16, 25, 36} <- f32[3] {4, 5, 6}, f32[3] {4, 5, 6}
//
//===----------------------------------------------------------------------===//

#include "sonde/Runtime/Runtime.h"

#include <stdio.h>

enum { kMaxElements = 8, kMaxHeader = 1024 };

static void printValue(FILE *out, SondeValue value) {
  const char *elementType = sondeValueGetElementType(value);
  if (!elementType) {
    fputs(sondeValueGetType(value), out);
    return;
  }
  fprintf(out, "%s[", elementType);
  for (size_t i = 0; i < sondeValueGetRank(value); ++i)
    fprintf(out, "%s%lld", i ? ", " : "",
            (long long)sondeValueGetSize(value, i));
  fputs("] {", out);
  int64_t count = sondeValueGetNumElements(value);
  for (int64_t i = 0; i < count && i < kMaxElements; ++i)
    fprintf(out, "%s%g", i ? ", " : "", sondeValueGetDouble(value, i));
  fputs(count > kMaxElements ? ", ...}" : "}", out);
}

static const char *describe(const SondeHit *hit, void *userData) {
  // The last byte stays zero, so a long header is cut and not left open.
  static _Thread_local char header[kMaxHeader];
  FILE *out = fmemopen(header, sizeof header - 1, "w");
  if (!out)
    return NULL;
  fprintf(out, "%s %s:", sondeHitIsPost(hit) ? "post" : "pre",
          sondeHitGetOp(hit));
  for (size_t i = 0; i < sondeHitGetNumValues(hit); ++i) {
    if (i > 0)
      fputs(i == sondeHitGetNumResults(hit) ? " <-" : ",", out);
    fputc(' ', out);
    printValue(out, sondeHitGetValue(hit, i));
  }
  fclose(out);
  return header;
}

__attribute__((constructor)) static void install(void) {
  sondeSetCallbacks(describe, describe, NULL);
}
