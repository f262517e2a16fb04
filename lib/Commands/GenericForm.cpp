//===- GenericForm.cpp - Has another project's tool print its IR ----------===//

#include "Commands/GenericForm.h"
#include "Support/Printable.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace mlir;
using namespace sonde;

std::vector<std::string> commands::findConverter(StringRef tool) {
  if (!tool.empty())
    return {tool.str(), "--mlir-print-op-generic", "--mlir-print-debuginfo",
            "--allow-unregistered-dialect"};
  if (const char *python = std::getenv("SONDE_PYTHON"); python && *python)
    return {python, "-P", "-m", "sonde._generic"};
  return {};
}

/// What the tool says of its input is about the user's file.
static std::string readOutput(StringRef path, StringRef input, StringRef name) {
  auto file = llvm::MemoryBuffer::getFile(path);
  return file ? llvm::join(llvm::split((*file)->getBuffer(), input), name) : "";
}

FailureOr<std::string> commands::convertToGeneric(ArrayRef<std::string> command,
                                                  llvm::MemoryBufferRef file,
                                                  MLIRContext *context) {
  StringRef name = file.getBufferIdentifier();
  auto refuse = [&] {
    return emitError(FileLineColLoc::get(context, name, 1, 1))
           << "cannot put the file into generic form: ";
  };
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command[0]);
  if (!program || !llvm::sys::fs::can_execute(*program))
    return refuse() << "there is no program '" << command[0] << "'";
  std::array<SmallString<64>, 3> paths;
  std::array<llvm::FileRemover, 3> removers;
  for (auto [path, remover] : llvm::zip_equal(paths, removers)) {
    if (std::error_code error =
            llvm::sys::fs::createTemporaryFile("sonde", "mlir", path))
      return refuse() << error.message();
    remover.setFile(path);
  }
  StringRef input = paths[0], output = paths[1], log = paths[2];
  if (llvm::Error error = llvm::writeToOutput(input, [&](raw_ostream &os) {
        os << file.getBuffer();
        return llvm::Error::success();
      }))
    return refuse() << llvm::toString(std::move(error));
  SmallVector<StringRef> arguments(command.begin(), command.end());
  arguments.push_back(input);
  if (llvm::sys::ExecuteAndWait(*program, arguments, std::nullopt,
                                {StringRef(), output, log}) != 0) {
    std::string said = readOutput(log, input, name);
    return refuse() << printable(
               StringRef(said).trim().split('\n').first.take_front(600));
  }
  std::string quoted;
  llvm::raw_string_ostream os(quoted);
  llvm::printEscapedString(name, os);
  std::string generic = readOutput(output, input, quoted);
  if (generic.empty())
    return refuse() << "'" << command[0] << "' printed nothing";
  return generic;
}
