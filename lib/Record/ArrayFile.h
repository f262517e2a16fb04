//===- ArrayFile.h - Reads files of one array or many -----------*- C++ -*-===//

#ifndef SONDE_RECORD_ARRAYFILE_H
#define SONDE_RECORD_ARRAYFILE_H

#include "Record/Array.h"
#include "Record/Status.h"

#include <filesystem>
#include <functional>

namespace sonde::record {

struct ArrayFile {
  /// One array, which is read only if it is asked for.
  struct Entry {
    /// Empty in a `.npy` file.
    std::string name;
    std::function<Status(Array &)> read;
    /// The file that holds it.
    std::filesystem::path path = {};
  };

  /// Opens a `.npy`, `.npz` or safetensors file, told apart by content, or a
  /// folder of `.npy` files. No error names the path.
  Status open(const std::filesystem::path &path);

  std::vector<Entry> entries;
  /// Whether the entries are in an order that the file's author chose.
  bool isOrdered = true;
};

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

#endif // SONDE_RECORD_ARRAYFILE_H
