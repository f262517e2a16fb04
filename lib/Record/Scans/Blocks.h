//===- Blocks.h - Reads an array a block at a time --------------*- C++ -*-===//

#ifndef SONDE_RECORD_SCANS_BLOCKS_H
#define SONDE_RECORD_SCANS_BLOCKS_H

#include "Record/Array.h"
#include "Record/Scans/Scans.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace sonde::scans {

/// Calls `visit(first, count)` on contiguous blocks of the elements, in
/// row-major order, until it returns false. The blocks do not depend on the
/// strides.
template <typename Visitor>
void forEachBlock(const record::ArrayView &array, Visitor visit) {
  constexpr auto kSize = static_cast<int64_t>(kBlockSize);
  int64_t bytes = array.type->bytes, gathered = 0,
          total = array.countElements();
  std::vector<char> buffer;
  bool goesOn = true;
  array.forEachRun([&](const char *first, int64_t count, int64_t stride) {
    while (count > 0 && goesOn) {
      int64_t taken = std::min(count, kSize - gathered);
      const char *block = first;
      if (stride != bytes || (taken < kSize && count < total)) {
        buffer.resize(std::min(kSize, total) * bytes);
        block = buffer.data();
        char *next = &buffer[gathered * bytes];
        if (stride == bytes)
          std::memcpy(next, first, taken * bytes);
        else if (bytes == 4)
          for (int64_t index = 0; index < taken; ++index)
            std::memcpy(next + index * 4, first + index * stride, 4);
        else
          for (int64_t index = 0; index < taken; ++index)
            std::memcpy(next + index * bytes, first + index * stride, bytes);
      }
      gathered += taken;
      first += taken * stride;
      count -= taken;
      if (gathered == kSize || block != buffer.data())
        goesOn = visit(block, std::exchange(gathered, 0));
    }
  });
  if (gathered > 0 && goesOn)
    visit(buffer.data(), gathered);
}

} // namespace sonde::scans

#endif // SONDE_RECORD_SCANS_BLOCKS_H
