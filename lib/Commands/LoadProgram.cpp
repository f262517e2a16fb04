//===- LoadProgram.cpp - Reads a program of any kind ----------------------===//

#include "Commands/LoadProgram.h"
#include "Commands/GenericForm.h"
#include "Commands/PastedMlir.h"
#include "Commands/Stages.h"
#include "Support/Nesting.h"
#include "Support/TextFile.h"
#include "Target/Thunder/Link.h"
#include "Target/Thunder/Pasted.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "sonde/Target/Thunder/Thunder.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace sonde::commands;
using llvm::MemoryBuffer;

/// MLIR can read a dialect that it does not know only in generic form. Returns
/// true if `diag` is about that.
static bool explainUnknownDialect(Diagnostic &diag, bool isBytecode) {
  std::string text = diag.str();
  StringRef message = text;
  bool isUnknownOp =
      message.contains("custom op") &&
      (message.contains("not found") || message.contains("is unknown"));
  bool isUnknownEncoding =
      isBytecode && message.contains("dialect") && !message.contains("trace");
  if (!isUnknownOp && !isUnknownEncoding)
    return false;
  // Any word parses as the name of an op, but only a dialect's has a dot.
  if (isUnknownOp &&
      !message.rsplit("custom op '").second.split('\'').first.contains('.')) {
    if (diag.getNotes().empty())
      diag.attachNote()
          << "if this is not MLIR but a title or a tool's output, "
             "take it out of the file";
    return false;
  }
  diag.attachNote()
      << "Sonde reads other projects' dialects as text in generic "
         "form. `sonde check --opt TOOL` has a tool such as stablehlo-opt or "
         "iree-opt convert it. Or print the program again with its locations:";
  diag.attachNote() << "from a tool such as iree-opt or torch-mlir-opt: "
                       "--mlir-print-op-generic --mlir-print-debuginfo";
  diag.attachNote()
      << "from Python, where JAX's module is lowered.compiler_ir(): "
         "module.operation.get_asm(print_generic_op_form=True, "
         "enable_debug_info=True)";
  return true;
}

namespace {
class Loader {
public:
  Loader(Workspace &workspace, const LoadOptions &options)
      : workspace(workspace), context(&workspace.context), options(options) {}

  void load(StringRef path, function_ref<void(OwningOpRef<ModuleOp>)> take);

private:
  llvm::MemoryBufferRef keep(StringRef text) {
    return workspace.sources.add(MemoryBuffer::getMemBufferCopy(text, name));
  }
  InFlightDiagnostic refuse() {
    return emitError(FileLineColLoc::get(context, name, 1, 1));
  }
  OwningOpRef<ModuleOp> parse(StringRef content, bool verifies,
                              bool *needsTool);
  OwningOpRef<ModuleOp> read(StringRef content, bool verifies = true);
  OwningOpRef<ModuleOp> assemble(ArrayRef<Dump> dumps);
  OwningOpRef<ModuleOp> readTrace(StringRef text);

  Workspace &workspace;
  MLIRContext *context;
  const LoadOptions &options;
  std::string name;
};
} // namespace

/// With `needsTool`, it sets that and says nothing if a dialect is unknown.
OwningOpRef<ModuleOp> Loader::parse(StringRef content, bool verifies,
                                    bool *needsTool) {
  llvm::MemoryBufferRef file(content, name);
  bool isBinary = isBytecode(file);
  if (!isBinary &&
      failed(sonde::checkNesting(file, sonde::Syntax::Mlir, context)))
    return nullptr;
  ScopedDiagnosticHandler explainer(context, [&](Diagnostic &diag) {
    if (explainUnknownDialect(diag, isBinary) && needsTool)
      *needsTool = true;
    return success(needsTool && *needsTool);
  });
  auto input = std::make_shared<llvm::SourceMgr>();
  input->AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(content, name),
                            SMLoc());
  auto module =
      parseSourceFile<ModuleOp>(input, ParserConfig(context, verifies));
  // An export that failed must not pass for a clean program.
  if (module && module->getBody()->empty()) {
    refuse() << "the file holds no program";
    return nullptr;
  }
  return module;
}

/// It is StableHLO in a form that only its own tools can upgrade.
static bool isVersioned(ModuleOp module) {
  return llvm::any_of(module.getOps(), [](Operation &op) {
    return op.getName().getDialectNamespace() == "vhlo";
  });
}

OwningOpRef<ModuleOp> Loader::read(StringRef content, bool verifies) {
  std::vector<std::string> converter = findConverter(options.tool);
  bool needsTool = !options.tool.empty();
  if (!needsTool) {
    OwningOpRef<ModuleOp> module =
        parse(content, verifies, converter.empty() ? nullptr : &needsTool);
    bool isConvertible = module && !converter.empty() && isVersioned(*module);
    if (!needsTool && !isConvertible)
      return module;
  }
  FailureOr<std::string> generic =
      convertToGeneric(converter, {content, name}, context);
  return failed(generic) ? nullptr : parse(*generic, verifies, nullptr);
}

/// Puts each part in the place of its older form.
OwningOpRef<ModuleOp> Loader::assemble(ArrayRef<Dump> dumps) {
  OwningOpRef<ModuleOp> whole;
  if (dumps.front().part.empty()) {
    whole = read(dumps.consume_front().program.pad());
  } else {
    whole = ModuleOp::create(FileLineColLoc::get(context, name, 1, 1));
    // A launch verifies only in such a module.
    (*whole)->setAttr("gpu.container_module", UnitAttr::get(context));
  }
  if (!whole)
    return nullptr;

  DenseMap<std::pair<OperationName, Attribute>, SetVector<Operation *>> symbols;
  auto findNamesakes = [&](Operation *op) -> SetVector<Operation *> & {
    return symbols[{op->getName(), op->getAttr("sym_name")}];
  };
  auto add = [&](Operation *op) {
    if (op->hasAttr("sym_name") && op != *whole)
      findNamesakes(op).insert(op);
  };
  whole->walk(add);
  for (const Dump &dump : dumps) {
    // A part may use symbols that were not printed, so no module is verified.
    OwningOpRef<ModuleOp> part = read(dump.program.pad(), /*verifies=*/false);
    if (!part)
      return nullptr;
    Operation *newer = StringRef(dump.part).starts_with("module ")
                           ? part.release().getOperation()
                           : &part->getBody()->front();
    if (newer->getBlock())
      newer->remove();
    whole->push_back(newer);
    SmallVector<Operation *> older(findNamesakes(newer).getArrayRef());
    if (older.size() > 1) {
      refuse() << "the log has several of '" << dump.part
               << "'; print it with --mlir-print-ir-module-scope";
      return nullptr;
    }
    if (!older.empty()) {
      newer->moveAfter(older[0]);
      older[0]->walk([&](Operation *op) { findNamesakes(op).remove(op); });
      older[0]->erase();
    }
    newer->walk(add);
    if (failed(verify(newer)))
      return nullptr;
  }
  return whole;
}

/// A function that a person wrote has none of what Thunder prints.
static bool hasMarksOfThunder(StringRef text) {
  static const llvm::Regex marks(
      "# Constructed by|no_autocast|(prims|ltorch)\\.|# *[A-Za-z0-9_]+: "
      "\"[a-zA-Z]|"
      "def (computation|backward_fn|augmented_forward_fn|prologue|epilogue)");
  return marks.match(text);
}

OwningOpRef<ModuleOp> Loader::readTrace(StringRef text) {
  std::string cleaned = sonde::thunder::cleanTrace(text);
  if (!options.refusesPython || hasMarksOfThunder(cleaned))
    return sonde::importThunder(keep(cleaned), context);
  refuse()
      << "this is Python, but not a trace that Thunder has printed. To check "
         "a script, run `sonde check --script FILE`; for a function, call "
         "`sonde.check(function, *inputs)` in Python";
  return nullptr;
}

/// `jax.export` serializes to a FlatBuffer, which has the bytecode after its
/// size.
static StringRef findBytecode(StringRef bytes) {
  size_t start = bytes.find("ML\xEFR");
  if (start == 0)
    return bytes;
  if (start == StringRef::npos || start < sizeof(uint32_t))
    return "";
  uint32_t size =
      llvm::support::endian::read32le(bytes.data() + start - sizeof(uint32_t));
  return size <= bytes.size() - start ? bytes.substr(start, size) : "";
}

void Loader::load(StringRef path,
                  function_ref<void(OwningOpRef<ModuleOp>)> take) {
  std::unique_ptr<MemoryBuffer> file =
      sonde::openFile(path, "program", context);
  if (!file)
    return;
  name = file->getBufferIdentifier();
  if (StringRef bytes = findBytecode(file->getBuffer()); !bytes.empty())
    return take(read(bytes));
  FailureOr<StringRef> text = sonde::decodeText(*file, context);
  if (failed(text))
    return;
  if (sonde::looksLikeThunder(*text) ||
      (options.refusesPython && path.ends_with(".py") &&
       !text->contains("func.func")))
    return take(readTrace(*text));
  FailureOr<std::string> unwrapped = unwrapMlir({*text, name}, context);
  if (failed(unwrapped))
    return;
  StringRef kept = keep(*unwrapped).getBuffer();
  if (std::vector<Dump> dumps = findDumps(kept); !dumps.empty()) {
    std::vector<std::vector<Dump>> programs = selectStage(dumps, options.stage);
    if (programs.empty())
      refuse() << "the log has no stage '" << options.stage
               << "'; its last is '" << dumps.back().title << "'";
    for (const std::vector<Dump> &program : programs)
      take(assemble(program));
    return;
  }
  if (!options.stage.empty()) {
    refuse() << "--stage needs a log of --mlir-print-ir-after-all";
    return;
  }
  std::vector<Excerpt> parts;
  if (options.splitsInput)
    parts = splitAtMarkers(kept);
  if (parts.empty())
    return take(read(kept));
  for (const Excerpt &part : parts)
    take(read(part.pad()));
}

void sonde::commands::loadEach(StringRef path, Workspace &workspace,
                               const LoadOptions &options,
                               function_ref<void(ModuleOp)> visit) {
  Loader(workspace, options).load(path, [&](OwningOpRef<ModuleOp> module) {
    if (module)
      visit(*module);
  });
}

OwningOpRef<ModuleOp> sonde::commands::loadProgram(StringRef path,
                                                   Workspace &workspace) {
  std::vector<OwningOpRef<ModuleOp>> modules;
  LoadOptions options;
  Loader(workspace, options).load(path, [&](OwningOpRef<ModuleOp> module) {
    modules.push_back(std::move(module));
  });
  if (modules.size() > 1)
    emitError(FileLineColLoc::get(&workspace.context, path, 1, 1))
        << "the log has " << modules.size() << " programs; keep only one";
  return modules.size() == 1 ? std::move(modules.front()) : nullptr;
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
