//===- Summarize.h - Looks at all the elements of an array ------*- C++ -*-===//

#ifndef SONDE_RECORD_SCANS_SUMMARIZE_H
#define SONDE_RECORD_SCANS_SUMMARIZE_H

#include "Record/Array.h"
#include "Record/Scans/Elements.h"
#include "Record/Summary.h"

namespace sonde::scans {

record::Summary summarize(const record::ArrayView &array);

/// Returns the hash that the summary has.
uint64_t computeHash(const record::ArrayView &array);

/// It is much faster than a summary.
Specials findSpecials(const record::ArrayView &array);

/// These are about the NaNs, or else about the infinities.
int64_t countSpecials(const record::ArrayView &array, bool areNans);
/// Returns the row-major offsets of the first `limit`.
std::vector<int64_t> findOffsets(const record::ArrayView &array, bool areNans,
                                 size_t limit);

} // namespace sonde::scans

#endif // SONDE_RECORD_SCANS_SUMMARIZE_H
