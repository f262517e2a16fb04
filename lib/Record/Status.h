//===- Status.h - Success, or what went wrong -------------------*- C++ -*-===//

#ifndef SONDE_RECORD_STATUS_H
#define SONDE_RECORD_STATUS_H

#include <optional>
#include <string>

namespace sonde::record {

struct Error {
  std::string message;
  /// The line that is wrong, if the error is about one.
  std::string file = {};
  unsigned line = 0;
};

/// MLIR's `LogicalResult` for code that has no MLIR, and so no diagnostics. It
/// is asked in the same way, with `failed` and `succeeded`.
class [[nodiscard]] Status {
public:
  static Status success() { return Status(); }
  Status(Error error) : failure(std::move(error)) {}

  friend bool failed(const Status &status) {
    return status.failure.has_value();
  }
  friend bool succeeded(const Status &status) { return !failed(status); }

  /// It must have failed.
  const Error &getError() const { return *failure; }
  const std::string &getMessage() const { return getError().message; }

private:
  Status() = default;

  std::optional<Error> failure;
};

} // namespace sonde::record

/// Returns from the function with the `Status` that it is given, if that has
/// failed.
#define SONDE_RETURN_IF_FAILED(...)                                            \
  do {                                                                         \
    if (::sonde::record::Status attempt = (__VA_ARGS__); failed(attempt))      \
      return attempt;                                                          \
  } while (false)

#endif // SONDE_RECORD_STATUS_H
