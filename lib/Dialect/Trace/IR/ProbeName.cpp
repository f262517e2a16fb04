//===- ProbeName.cpp - The name of a probe --------------------------------===//

#include "sonde/Dialect/Trace/IR/ProbeName.h"

using namespace mlir;
using namespace sonde::trace;

ProbeName::ProbeName(MLIRContext *context, StringRef name) {
  // Zeros in front, and digits that do not fit, stay in the stem.
  StringRef digits =
      name.drop_front(name.rtrim("0123456789").size()).ltrim('0');
  if (!digits.getAsInteger(10, number))
    name = name.drop_back(digits.size());
  stem = StringAttr::get(context, name);
}

std::string ProbeName::str() const {
  return getStem().str() + (number != 0 ? std::to_string(number) : "");
}
