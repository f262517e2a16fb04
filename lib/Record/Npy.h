//===- Npy.h - NumPy's array files ------------------------------*- C++ -*-===//

#ifndef SONDE_RECORD_NPY_H
#define SONDE_RECORD_NPY_H

#include "Record/Array.h"
#include "Record/Status.h"

#include <filesystem>

namespace sonde::record {

bool isNpy(std::string_view bytes);

/// Takes either order and either endianness. An error does not name the file.
Status parseNpy(std::string_view bytes, Array &array);

/// Finds where the elements start in a file that should hold `bytes` of them,
/// whatever type its header gives them.
Status findNpyData(const std::filesystem::path &path, int64_t bytes,
                   int64_t &offset);

Status writeNpy(const std::filesystem::path &path, const ArrayView &array);

} // namespace sonde::record

#endif // SONDE_RECORD_NPY_H
