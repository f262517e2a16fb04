//===- PassState.h - What a pass keeps between functions --------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_TRANSFORMS_PASSSTATE_H
#define SONDE_DIALECT_TRACE_TRANSFORMS_PASSSTATE_H

#include "Analysis/Rules/RuleFile.h"

namespace sonde::trace {

/// A nested pass runs once for each function, and should not read its files
/// each time. Each thread has a copy of the pass, which starts with nothing.
template <typename T>
class PassState {
public:
  PassState() = default;
  PassState(const PassState &) {}

  /// Returns null if `load` has failed, now or before.
  T *get(llvm::function_ref<mlir::FailureOr<T>()> load) {
    if (!std::exchange(hasTried, true))
      if (mlir::FailureOr<T> loaded = load(); succeeded(loaded))
        value.emplace(std::move(*loaded));
    return value ? &*value : nullptr;
  }
  void clear() {
    value.reset();
    hasTried = false;
  }

private:
  std::optional<T> value;
  bool hasTried = false;
};

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_TRANSFORMS_PASSSTATE_H
