//===- LoadProgram.cpp - Reads a program of any kind ----------------------===//

#include "Commands/LoadProgram.h"
#include "Support/Nesting.h"
#include "Support/PastedText.h"
#include "Support/TextFile.h"
#include "Target/Thunder/Link.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "sonde/Target/Thunder/Thunder.h"

using namespace mlir;
using llvm::MemoryBuffer;

/// MLIR can read a dialect that it does not know only in generic form.
static void explainUnknownDialect(Diagnostic &diag, bool isBytecode) {
  std::string text = diag.str();
  StringRef message = text;
  bool isUnknownOp =
      message.contains("custom op") &&
      (message.contains("not found") || message.contains("is unknown"));
  bool isUnknownEncoding =
      isBytecode && message.contains("dialect") && !message.contains("trace");
  if (!isUnknownOp && !isUnknownEncoding)
    return;
  // Any word parses as the name of an op, but only a dialect's has a dot.
  if (isUnknownOp &&
      !message.rsplit("custom op '").second.split('\'').first.contains('.')) {
    if (diag.getNotes().empty())
      diag.attachNote()
          << "if this is not MLIR but a title or a tool's output, "
             "take it out of the file";
    return;
  }
  diag.attachNote()
      << "Sonde reads other projects' dialects as text in generic "
         "form; print the program again with its locations:";
  diag.attachNote() << "from a tool such as iree-opt or torch-mlir-opt: "
                       "--mlir-print-op-generic --mlir-print-debuginfo";
  diag.attachNote()
      << "from Python, where JAX's module is lowered.compiler_ir(): "
         "module.operation.get_asm(print_generic_op_form=True, "
         "enable_debug_info=True)";
}

OwningOpRef<ModuleOp> sonde::loadProgram(StringRef path, Workspace &workspace) {
  MLIRContext *context = &workspace.context;
  llvm::SourceMgr &sources = workspace.sources;
  std::unique_ptr<MemoryBuffer> file = openFile(path, "program", context);
  if (!file)
    return nullptr;
  std::string name = file->getBufferIdentifier().str();
  bool isBinary = isBytecode(*file);
  if (!isBinary) {
    sources.AddNewSourceBuffer(
        MemoryBuffer::getMemBufferCopy(cleanText(file->getBuffer()), name),
        SMLoc());
    file = MemoryBuffer::getMemBuffer(
        sources.getMemoryBuffer(sources.getNumBuffers())->getMemBufferRef());
    if (looksLikeThunder(file->getBuffer()))
      return importThunder(*file, context);
    if (failed(checkNesting(*file, Syntax::Mlir, context)))
      return nullptr;
  }

  ScopedDiagnosticHandler dialectExplainer(context, [&](Diagnostic &diag) {
    explainUnknownDialect(diag, isBinary);
    return failure();
  });
  PasteExplainer pasteExplainer(*file, Syntax::Mlir, context);
  auto input = std::make_shared<llvm::SourceMgr>();
  input->AddNewSourceBuffer(std::move(file), SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(input, context);
  // An export that failed must not pass for a clean program.
  if (module && module->getBody()->empty()) {
    emitError(FileLineColLoc::get(context, name, 1, 1),
              "the file holds no program");
    return nullptr;
  }
  return module;
}

OwningOpRef<ModuleOp> sonde::loadPrograms(ArrayRef<std::string> paths,
                                          Workspace &workspace) {
  OwningOpRef<ModuleOp> whole = loadProgram(paths.consume_front(), workspace);
  if (!whole || paths.empty())
    return whole;
  SymbolTable symbols(*whole);
  for (const std::string &path : paths) {
    OwningOpRef<ModuleOp> part = loadProgram(path, workspace);
    if (!part)
      return nullptr;
    for (Operation &op : llvm::make_early_inc_range(*part->getBody())) {
      op.moveBefore(whole->getBody(), whole->getBody()->end());
      // One file may define what another declares.
      auto symbol = dyn_cast<SymbolOpInterface>(op);
      auto other = symbol ? symbols.lookup<SymbolOpInterface>(symbol.getName())
                          : nullptr;
      if (other && symbol.isDeclaration()) {
        op.erase();
        continue;
      }
      if (other && other.isDeclaration())
        symbols.erase(std::exchange(other, nullptr));
      if (symbol && !other)
        symbols.insert(&op);
    }
  }
  if (failed(verify(*whole)))
    return nullptr;
  thunder::linkBackwardTraces(*whole);
  return whole;
}
