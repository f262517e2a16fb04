//===- TextFile.cpp - Reads and writes text files -------------------------===//

#include "Support/TextFile.h"
#include "Support/PastedText.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using llvm::MemoryBuffer;

std::unique_ptr<MemoryBuffer> sonde::openFile(StringRef path, StringRef purpose,
                                              MLIRContext *context) {
  auto file = MemoryBuffer::getFileOrSTDIN(path);
  if (file)
    return std::move(*file);
  emitError(UnknownLoc::get(context)) << "cannot read the " + purpose + " '" +
                                             path +
                                             "': " + file.getError().message();
  return nullptr;
}

std::unique_ptr<MemoryBuffer>
sonde::openTextFile(StringRef path, StringRef purpose, MLIRContext *context) {
  std::unique_ptr<MemoryBuffer> file = openFile(path, purpose, context);
  if (!file)
    return nullptr;
  return MemoryBuffer::getMemBufferCopy(cleanText(file->getBuffer()),
                                        file->getBufferIdentifier());
}

std::unique_ptr<MemoryBuffer> sonde::openSourceFile(StringRef path,
                                                    StringRef root) {
  SmallString<128> found(llvm::sys::path::is_absolute(path) ? "" : root);
  llvm::sys::path::append(found, path);
  if (!llvm::sys::fs::is_regular_file(found))
    return nullptr;
  auto file = MemoryBuffer::getFile(found);
  return file ? MemoryBuffer::getMemBufferCopy((*file)->getBuffer(), path)
              : nullptr;
}

llvm::Error sonde::writeFile(StringRef path,
                             function_ref<void(raw_ostream &)> print) {
  return llvm::writeToOutput(path, [&](raw_ostream &os) {
    print(os);
    return llvm::Error::success();
  });
}
