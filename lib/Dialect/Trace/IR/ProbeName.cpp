//===- ProbeName.cpp - The name of a probe --------------------------------===//

#include "sonde/Dialect/Trace/IR/ProbeName.h"
#include "llvm/ADT/StringExtras.h"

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

ProbeName::ProbeName(StringAttr prefix, uint32_t suffix)
    : stem(prefix), number(suffix) {
  if (suffix == 0 ||
      (!prefix.empty() && llvm::isDigit(prefix.getValue().back())))
    *this =
        ProbeName(prefix.getContext(), prefix.str() + std::to_string(suffix));
}

std::string ProbeName::str() const {
  return getStem().str() + (number != 0 ? std::to_string(number) : "");
}
