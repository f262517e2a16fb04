//===- Yaml.cpp - Reads YAML files with located errors --------------------===//

#include "Analysis/Yaml.h"
#include "Support/Nesting.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

namespace {
/// The last position whose line is known, so that no text is counted again.
struct Cursor {
  StringRef file;
  const char *position;
  unsigned line;
};
} // namespace

/// The parser's own message for these names another place, or nothing to see.
static void addLikelyCause(InFlightDiagnostic diag, StringRef text) {
  if (text.ltrim().starts_with("```"))
    diag.attachNote() << "the file has a Markdown fence around it";
  else if (text.contains("\n\t"))
    diag.attachNote()
        << "a line starts with a tab, but YAML is indented with spaces";
  else if (text.contains("\xC2\xA0"))
    diag.attachNote()
        << "the file has a no-break space, which is no space in YAML";
}

LogicalResult sonde::readYaml(llvm::MemoryBufferRef text, MLIRContext *context,
                              function_ref<void(llvm::yaml::Input &)> read) {
  if (failed(checkNesting(text, Syntax::Yaml, context)))
    return failure();
  struct Reporter {
    MLIRContext *context;
    StringRef text;
    bool hasError;
  } reporter{context, text.getBuffer(), false};
  auto report = [](const llvm::SMDiagnostic &diag, void *opaque) {
    auto *reporter = static_cast<Reporter *>(opaque);
    if (!std::exchange(reporter->hasError, true))
      addLikelyCause(emitError(FileLineColLoc::get(
                                   reporter->context, diag.getFilename(),
                                   diag.getLineNo(), diag.getColumnNo() + 1),
                               diag.getMessage()),
                     reporter->text);
  };
  Cursor cursor{text.getBufferIdentifier(), text.getBufferStart(), 1};
  llvm::yaml::Input input(text, &cursor, report, &reporter);
  read(input);
  if (reporter.hasError)
    return failure();

  Location start =
      FileLineColLoc::get(context, text.getBufferIdentifier(), 1, 1);
  if (input.error() || !input.getCurrentNode())
    return emitError(start, "expected a YAML mapping with the key 'version'");
  if (input.nextDocument())
    return emitError(start, "expected one YAML document, but found several");
  return failure(reporter.hasError);
}

sonde::Frame sonde::getYamlFrame(llvm::yaml::IO &io) {
  auto *cursor = static_cast<Cursor *>(io.getContext());
  const char *position = static_cast<llvm::yaml::Input &>(io)
                             .getCurrentNode()
                             ->getSourceRange()
                             .Start.getPointer();
  if (position < cursor->position)
    cursor->line -= std::count(position, cursor->position, '\n');
  else
    cursor->line += std::count(cursor->position, position, '\n');
  cursor->position = position;
  Frame frame;
  frame.file = cursor->file;
  frame.line = cursor->line;
  return frame;
}

void sonde::mapVersion(llvm::yaml::IO &io, unsigned supported) {
  unsigned version = supported;
  io.mapRequired("version", version);
  if (version != supported)
    io.setError("the file has version " + Twine(version) +
                ", but this Sonde reads version " + Twine(supported));
}
