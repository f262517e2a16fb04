//===- LitTest.h - Writes a sample as a test for stock tools ----*- C++ -*-===//

#ifndef SONDE_BISECT_REDUCE_LITTEST_H
#define SONDE_BISECT_REDUCE_LITTEST_H

#include "Bisect/Bisection.h"
#include "Bisect/Reduce/Sample.h"

namespace sonde::bisect {

struct LitTest {
  /// `bad` is the stage that the sample is about.
  record::Status make(const Workbench &bench, const Sample &sample,
                      const Stage &bad);

  std::string text;
  /// Why it is not known to fail under `mlir-runner`, or nothing.
  std::string doubt;
  /// Whether it was seen to pass there.
  bool hidesFault = false;
};

} // namespace sonde::bisect

#endif // SONDE_BISECT_REDUCE_LITTEST_H
