//===- ProbeName.h - The name of a probe ------------------------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_PROBENAME_H
#define SONDE_DIALECT_TRACE_IR_PROBENAME_H

#include "mlir/IR/BuiltinAttributes.h"

namespace sonde::trace {

/// A string, held as a stem and the number that it ends in. A `StringAttr` for
/// each probe would stay in the context for good, and making them would take
/// most of the time of `trace-insert-debug`.
class ProbeName {
public:
  ProbeName() = default;
  ProbeName(mlir::MLIRContext *context, llvm::StringRef name);

  /// The name that is `prefix` followed by `suffix`.
  ProbeName(mlir::StringAttr prefix, uint32_t suffix);

  /// Returns the number at the end of the name, or 0 if there is none.
  uint32_t getNumber() const { return number; }
  llvm::StringRef getStem() const { return stem ? stem.getValue() : ""; }
  std::string str() const;

  explicit operator bool() const { return number != 0 || !getStem().empty(); }
  bool operator==(const ProbeName &other) const {
    return stem == other.stem && number == other.number;
  }
  bool operator!=(const ProbeName &other) const { return !(*this == other); }
  friend llvm::hash_code hash_value(const ProbeName &name) {
    return llvm::hash_combine(name.stem, name.number);
  }

private:
  mlir::StringAttr stem;
  uint32_t number = 0;
};

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_IR_PROBENAME_H
