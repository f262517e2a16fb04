//===- Status.h - How reading and writing fail ------------------*- C++ -*-===//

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

/// Empty on success.
using Status = std::optional<Error>;

} // namespace sonde::record

#endif // SONDE_RECORD_STATUS_H
