//===- Npz.h - NumPy's archives ---------------------------------*- C++ -*-===//

#ifndef SONDE_RECORD_NPZ_H
#define SONDE_RECORD_NPZ_H

#include "Record/ArrayFile.h"

#include <memory>

namespace sonde::record {

/// The entries keep `bytes` alive.
Status listNpz(const std::shared_ptr<const std::string> &bytes,
               std::vector<ArrayFile::Entry> &entries);

/// Reads until `read` gives no more, so memory follows what is there and not
/// what a header claims.
template <typename Reader>
std::string readAll(Reader read) {
  std::string bytes;
  std::vector<char> chunk(1 << 16);
  for (int64_t count; (count = read(chunk.data(), chunk.size())) > 0;)
    bytes.append(chunk.data(), count);
  return bytes;
}

} // namespace sonde::record

#endif // SONDE_RECORD_NPZ_H
