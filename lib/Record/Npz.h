//===- Npz.h - NumPy's archives ---------------------------------*- C++ -*-===//

#ifndef SONDE_RECORD_NPZ_H
#define SONDE_RECORD_NPZ_H

#include "Record/ArrayFile.h"

#include <memory>

namespace sonde::record {

/// The entries keep `bytes` alive.
Status listNpz(const std::shared_ptr<const std::string> &bytes,
               std::vector<ArrayFile::Entry> &entries);

} // namespace sonde::record

#endif // SONDE_RECORD_NPZ_H
