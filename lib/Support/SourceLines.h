//===- SourceLines.h - The lines that locations point at --------*- C++ -*-===//

#ifndef SONDE_SUPPORT_SOURCELINES_H
#define SONDE_SUPPORT_SOURCELINES_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"

#include <vector>

namespace sonde {

/// Reads each file once, and then finds any of its lines in constant time.
class SourceLines {
public:
  /// Takes `text` for the file of its name, and returns a view of it that holds
  /// until another text of that name is added.
  llvm::MemoryBufferRef add(std::unique_ptr<llvm::MemoryBuffer> text);

  /// Lines count from 1. Returns nothing for one that cannot be read.
  llvm::StringRef get(llvm::StringRef file, unsigned line);

  /// Where relative paths start.
  std::string root;

private:
  struct File {
    std::unique_ptr<llvm::MemoryBuffer> text;
    std::vector<llvm::StringRef> lines;
  };
  llvm::StringMap<File> files;
};

} // namespace sonde

#endif // SONDE_SUPPORT_SOURCELINES_H
