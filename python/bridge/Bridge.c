//===- Bridge.c - Hands each hit to Python --------------------------------===//
//
// `sonde.debug` loads this into `sonde run`, and listens on the socket that
// SONDE_BRIDGE names. A number is an int64_t, and a text is its length and its
// bytes. sonde/_bridge.py reads the fields in the order that they have here.
//
//===----------------------------------------------------------------------===//

#include "sonde/Runtime/Runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE *hits, *headers;

/// Python has stopped listening, and knows why.
static _Noreturn void stop(void) { _Exit(2); }

static void sendBytes(const void *data, size_t size) {
  if (size > 0 && fwrite(data, size, 1, hits) != 1)
    stop();
}

static void sendNumber(int64_t number) { sendBytes(&number, sizeof number); }

static void sendText(const char *text) {
  sendNumber(strlen(text));
  sendBytes(text, strlen(text));
}

static bool isRowMajor(SondeValue value) {
  int64_t stride = sondeValueGetElementBytes(value);
  for (size_t i = sondeValueGetRank(value); i-- > 0;) {
    if (sondeValueGetSize(value, i) > 1 &&
        sondeValueGetStride(value, i) != stride)
      return false;
    stride *= sondeValueGetSize(value, i);
  }
  return true;
}

static void sendValue(SondeValue value) {
  const char *elementType = sondeValueGetElementType(value);
  sendText(sondeValueGetVariable(value));
  sendText(elementType ? elementType : "");
  if (!elementType)
    return;
  sendNumber(sondeValueGetRank(value));
  for (size_t i = 0; i < sondeValueGetRank(value); ++i)
    sendNumber(sondeValueGetSize(value, i));

  int64_t count = sondeValueGetNumElements(value);
  size_t size = sondeValueGetElementBytes(value);
  sendNumber(count * size);
  int64_t step = isRowMajor(value) ? count : 1;
  for (int64_t i = 0; i < count; i += step)
    sendBytes(sondeValueGetElement(value, i), step * size);
}

static const char *receiveHeader(void) {
  static char *header;
  int64_t size = 0;
  if (fflush(hits) != 0 || fread(&size, sizeof size, 1, headers) != 1)
    stop();
  free(header);
  header = calloc(size + 1, 1);
  if (!header || (size > 0 && fread(header, size, 1, headers) != 1))
    stop();
  return size > 0 ? header : NULL;
}

/// A trace's probes all run on one thread.
static const char *forwardHit(const SondeHit *hit, void *userData) {
  sendNumber(sondeHitIsPost(hit));
  sendText(sondeHitGetName(hit));
  sendText(sondeHitGetOp(hit));
  sendText(sondeHitGetFile(hit));
  sendNumber(sondeHitGetLine(hit));
  sendNumber(sondeHitGetNumResults(hit));
  sendNumber(sondeHitGetNumValues(hit));
  for (size_t i = 0; i < sondeHitGetNumValues(hit); ++i)
    sendValue(sondeHitGetValue(hit, i));
  return receiveHeader();
}

__attribute__((constructor)) static void install(void) {
  const char *name = getenv("SONDE_BRIDGE");
  if (!name)
    return;
  int socket = (int)strtol(name, NULL, 10);
  hits = fdopen(socket, "w");
  headers = fdopen(dup(socket), "r");
  if (!hits || !headers)
    stop();
  sondeSetCallbacks(forwardHit, forwardHit, NULL);
}
