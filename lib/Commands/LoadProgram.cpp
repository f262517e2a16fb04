//===- LoadProgram.cpp - Reads a program of any kind ----------------------===//

#include "Commands/LoadProgram.h"
#include "Commands/PastedMlir.h"
#include "Support/Nesting.h"
#include "Support/TextFile.h"
#include "Target/Thunder/Link.h"
#include "Target/Thunder/Pasted.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "sonde/Target/Thunder/Thunder.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace sonde::commands;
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

static OwningOpRef<ModuleOp> parseMlir(std::unique_ptr<MemoryBuffer> file,
                                       MLIRContext *context) {
  Location start =
      FileLineColLoc::get(context, file->getBufferIdentifier(), 1, 1);
  ScopedDiagnosticHandler explainer(
      context, [isBinary = isBytecode(*file)](Diagnostic &diag) {
        explainUnknownDialect(diag, isBinary);
        return failure();
      });
  auto input = std::make_shared<llvm::SourceMgr>();
  input->AddNewSourceBuffer(std::move(file), SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(input, context);
  // An export that failed must not pass for a clean program.
  if (module && module->getBody()->empty()) {
    emitError(start, "the file holds no program");
    return nullptr;
  }
  return module;
}

OwningOpRef<ModuleOp> sonde::commands::loadProgram(StringRef path,
                                                   Workspace &workspace) {
  MLIRContext *context = &workspace.context;
  std::unique_ptr<MemoryBuffer> file = openFile(path, "program", context);
  if (!file)
    return nullptr;
  if (isBytecode(*file))
    return parseMlir(std::move(file), context);

  StringRef name = file->getBufferIdentifier();
  auto keep = [&](StringRef text) {
    return workspace.sources.add(MemoryBuffer::getMemBufferCopy(text, name));
  };
  FailureOr<StringRef> text = decodeText(*file, context);
  if (failed(text))
    return nullptr;
  if (looksLikeThunder(*text))
    return importThunder(keep(thunder::cleanTrace(*text)), context);
  FailureOr<std::string> unwrapped = unwrapMlir({*text, name}, context);
  if (failed(unwrapped))
    return nullptr;
  llvm::MemoryBufferRef kept = keep(*unwrapped);
  if (failed(checkNesting(kept, Syntax::Mlir, context)))
    return nullptr;
  return parseMlir(MemoryBuffer::getMemBuffer(kept), context);
}

OwningOpRef<ModuleOp> sonde::commands::loadPrograms(ArrayRef<std::string> paths,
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
