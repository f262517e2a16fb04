//===- TextFile.cpp - Reads and writes text files -------------------------===//

#include "Support/TextFile.h"
#include "Support/ReplaceFile.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_os_ostream.h"

using namespace mlir;
using llvm::MemoryBuffer;

std::optional<StringRef> sonde::decodeText(StringRef bytes, size_t *badOffset) {
  // No text holds a NUL, but UTF-16 has one in nearly every character.
  size_t offset = bytes.find('\0');
  if (llvm::json::isUTF8(bytes.take_front(offset), &offset) &&
      offset == StringRef::npos) {
    bytes.consume_front("\xEF\xBB\xBF");
    return bytes;
  }
  if (badOffset)
    *badOffset = offset;
  return std::nullopt;
}

FailureOr<StringRef> sonde::decodeText(llvm::MemoryBufferRef file,
                                       MLIRContext *context) {
  size_t offset = 0;
  if (std::optional<StringRef> text = decodeText(file.getBuffer(), &offset))
    return *text;
  return emitErrorAt(file, offset, context) << kNotUtf8;
}

InFlightDiagnostic sonde::emitErrorAt(llvm::MemoryBufferRef file, size_t offset,
                                      MLIRContext *context) {
  StringRef before = file.getBuffer().take_front(offset);
  size_t lineStart = before.rfind('\n') + 1;
  return emitError(FileLineColLoc::get(context, file.getBufferIdentifier(),
                                       before.count('\n') + 1,
                                       offset - lineStart + 1));
}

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
  FailureOr<StringRef> text = decodeText(*file, context);
  if (failed(text))
    return nullptr;
  return MemoryBuffer::getMemBufferCopy(*text, file->getBufferIdentifier());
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

std::error_code sonde::writeFile(StringRef path,
                                 function_ref<void(raw_ostream &)> print) {
  if (path != "-")
    return replaceFile(path.str(), [&](std::ostream &file) {
      llvm::raw_os_ostream stream(file);
      print(stream);
    });
  print(llvm::outs());
  llvm::outs().flush();
  // LLVM would end the process over an error that is still set.
  std::error_code code = llvm::outs().error();
  llvm::outs().clear_error();
  return code;
}
