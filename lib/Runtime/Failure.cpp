//===- Failure.cpp - Ends a program that cannot go on ---------------------===//

#include "Runtime/Failure.h"
#include "Support/Printable.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>

[[noreturn]] static void printAndExit(const std::string &line) {
  // Of several threads that fail, only the first is heard.
  static std::mutex mutex;
  mutex.lock();
  std::fflush(nullptr);
  std::fprintf(stderr, "%s\n", line.c_str());
  std::_Exit(2);
}

void sonde::runtime::fail(const std::string &message) {
  printAndExit("sonde: error: " + printable(message));
}

void sonde_fail_v1(const char *texts, int64_t count, int64_t first,
                   int64_t second) {
  std::string line = texts;
  for (int64_t index = 0; index < count; ++index) {
    texts += std::strlen(texts) + 1;
    line += std::to_string(index == 0 ? first : second) + texts;
  }
  printAndExit(line);
}

/// The entry point that `kernels::kRequireSymbol` names.
extern "C" SONDE_API void sonde_require_v1(const char *texts, int64_t count,
                                           int64_t first, int64_t second,
                                           int64_t holds) {
  if (holds == 0)
    sonde_fail_v1(texts, count, first, second);
}
