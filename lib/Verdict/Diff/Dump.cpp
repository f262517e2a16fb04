//===- Dump.cpp - The elements of a recorded value ------------------------===//

#include "Verdict/Diff/Dump.h"
#include "Record/Npy.h"
#include "Record/Scans/Scans.h"
#include "llvm/ADT/STLExtras.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

static SmallVector<int64_t, 0> getRowMajorStrides(ArrayRef<int64_t> shape) {
  SmallVector<int64_t, 0> strides(shape.size(), 1);
  for (size_t dim = shape.size(); dim-- > 1;)
    strides[dim - 1] = strides[dim] * shape[dim];
  return strides;
}

Layout Layout::getPermuted(ArrayRef<int64_t> shape, ArrayRef<unsigned> order) {
  SmallVector<int64_t, 0> strides = getRowMajorStrides(shape);
  Layout layout;
  for (unsigned dim : order) {
    layout.sizes.push_back(shape[dim]);
    layout.strides.push_back(strides[dim]);
  }
  return layout;
}

Layout Layout::getShard(ArrayRef<int64_t> shape, size_t dimension,
                        int64_t index, int64_t count) {
  Layout layout{SmallVector<int64_t, 0>(shape), getRowMajorStrides(shape)};
  layout.sizes[dimension] /= count;
  layout.offset = index * layout.sizes[dimension] * layout.strides[dimension];
  return layout;
}

int64_t Layout::locate(int64_t position) const {
  if (isPlain())
    return position;
  int64_t found = offset;
  for (size_t dim = sizes.size(); dim-- > 0; position /= sizes[dim])
    found += position % sizes[dim] * strides[dim];
  return found;
}

record::Status Dump::open(const std::filesystem::path &folder,
                          const record::Observation &seen,
                          std::optional<Dump> &dump) {
  std::string path = folder / seen.file;
  int64_t offset = 0, bytes = -1;
  if (seen.type->isStorable())
    bytes = record::countBytes(*seen.type, seen.shape).value_or(-1);
  SONDE_RETURN_IF_FAILED(record::findNpyData(path, bytes, offset));
  auto file = MemoryBuffer::getFileSlice(path, bytes, offset);
  if (!file)
    return record::Error{"cannot read '" + path +
                         "': " + file.getError().message()};
  dump.emplace(Dump(*seen.type, std::move(*file)));
  return record::Status::success();
}

Dump::Dump(const record::Array &array)
    : Dump(*array.type,
           MemoryBuffer::getMemBuffer({array.data.data(), array.data.size()},
                                      "", /*RequiresNullTerminator=*/false)) {}

int64_t Dump::count(const Layout &layout) const {
  if (layout.isPlain())
    return static_cast<int64_t>(memory->getBufferSize()) / reader.type.bytes;
  return product_of(layout.sizes);
}

void Dump::read(const Layout &layout, int64_t start, int64_t count,
                double *numbers) const {
  if (!layout.isPlain()) {
    for (int64_t index = 0; index < count; ++index)
      numbers[index] = (*this)[layout.locate(start + index)];
    return;
  }
  if (float narrow[scans::kBlockSize];
      const float *floats = reader.readFloats(getBytes(start), count, narrow))
    std::copy_n(floats, count, numbers);
  else
    reader.readMagnitudes(getBytes(start), count, numbers);
  // So a dump may be larger than memory.
  constexpr int64_t kMaxResident = 1 << 22;
  if (start / kMaxResident == (start + count) / kMaxResident ||
      memory->getBufferKind() != MemoryBuffer::MemoryBuffer_MMap)
    return;
  // LLVM's `dontNeedIfMmap` gives advice that glibc ignores.
  auto *first = const_cast<char *>(memory->getBufferStart());
  first -= reinterpret_cast<uintptr_t>(first) % getpagesize();
  madvise(first, memory->getBufferEnd() - first, MADV_DONTNEED);
}
