//===- Dump.h - The elements of a recorded value ----------------*- C++ -*-===//

#ifndef SONDE_VERDICT_DIFF_DUMP_H
#define SONDE_VERDICT_DIFF_DUMP_H

#include "Record/Array.h"
#include "Record/Run.h"
#include "Record/Scans/Elements.h"
#include "Record/Status.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/MemoryBuffer.h"

#include <filesystem>

namespace sonde::diff {

/// An order in which to read some of a value's elements. The default is all of
/// them, as they are stored.
struct Layout {
  static Layout getPermuted(llvm::ArrayRef<int64_t> shape,
                            llvm::ArrayRef<unsigned> order);
  /// Returns one of `count` equal parts of a dimension.
  static Layout getShard(llvm::ArrayRef<int64_t> shape, size_t dimension,
                         int64_t index, int64_t count);

  bool isPlain() const { return sizes.empty(); }
  /// Returns where the element is stored that is read at `position`.
  int64_t locate(int64_t position) const;

  llvm::SmallVector<int64_t, 0> sizes, strides;
  int64_t offset = 0;
};

/// Reads a value as doubles, of which a complex element is two.
class Dump {
public:
  /// A large file is mapped, and not read.
  static record::Status open(const std::filesystem::path &folder,
                             const record::Observation &seen,
                             std::optional<Dump> &dump);
  /// `array` has to outlive this.
  explicit Dump(const record::Array &array);

  int64_t count(const Layout &layout = {}) const;
  double operator[](int64_t offset) const { return reader(getBytes(offset)); }
  /// Reads at most `scans::kBlockSize` numbers.
  void read(const Layout &layout, int64_t start, int64_t count,
            double *numbers) const;
  const char *getBytes(int64_t offset) const {
    return memory->getBufferStart() + offset * reader.type.bytes;
  }

private:
  Dump(const record::ElementType &type,
       std::unique_ptr<llvm::MemoryBuffer> memory)
      : reader(*type.number), memory(std::move(memory)) {}

  scans::ElementReader reader;
  std::unique_ptr<llvm::MemoryBuffer> memory;
};

} // namespace sonde::diff

#endif // SONDE_VERDICT_DIFF_DUMP_H
