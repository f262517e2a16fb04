//===- Filter.cpp - A tool that turns one file into another ---------------===//

#include "Support/Filter.h"
#include "Support/DiagnosticPrinter.h"
#include "Support/ExitStatus.h"
#include "Support/Nesting.h"
#include "Support/TextFile.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace sonde;

static std::unique_ptr<llvm::MemoryBuffer>
openInput(StringRef input, StringRef output,
          function_ref<bool(StringRef)> isMlir, MLIRContext *context) {
  if (output != "-" && llvm::sys::fs::is_regular_file(output) &&
      llvm::sys::fs::equivalent(input == "-" ? "/dev/stdin" : input, output)) {
    emitError(UnknownLoc::get(context))
        << "-o would replace '" + output + "', which is an input";
    return nullptr;
  }
  std::unique_ptr<llvm::MemoryBuffer> file = openFile(input, "input", context);
  if (file && !isBytecode(*file) && isMlir(file->getBuffer()) &&
      failed(checkNesting(*file, Syntax::Mlir, context)))
    return nullptr;
  return file;
}

int sonde::runFilter(StringRef input, StringRef output,
                     function_ref<bool(StringRef)> isMlir, FilterFn filter) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  SourceLines sources;
  DiagnosticPrinter printer(&context, sources, llvm::errs());
  std::unique_ptr<llvm::MemoryBuffer> file =
      openInput(input, output, isMlir, &context);
  if (!file)
    return static_cast<int>(ExitStatus::Failure);

  // Standard output also shows the parts of a split file that did succeed.
  std::string text;
  llvm::raw_string_ostream kept(text);
  LogicalResult result =
      filter(std::move(file),
             output == "-" ? static_cast<raw_ostream &>(llvm::outs()) : kept);
  if (failed(result) && output != "-")
    return EXIT_FAILURE;
  if (std::error_code code =
          writeFile(output, [&](raw_ostream &os) { os << text; })) {
    emitError(UnknownLoc::get(&context))
        << "cannot write '" + output + "': " + code.message();
    return static_cast<int>(ExitStatus::Failure);
  }
  return succeeded(result) ? EXIT_SUCCESS : EXIT_FAILURE;
}
