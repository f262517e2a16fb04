//===- Yaml.cpp - Reads YAML files with located errors --------------------===//

#include "Analysis/Yaml.h"
#include "Support/Nesting.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

LogicalResult sonde::readYaml(llvm::MemoryBufferRef text, MLIRContext *context,
                              function_ref<void(llvm::yaml::Input &)> read) {
  if (failed(checkNesting(text, Syntax::Yaml, context)))
    return failure();
  struct Reporter {
    MLIRContext *context;
    bool hasError;
  } reporter{context, false};
  auto report = [](const llvm::SMDiagnostic &diag, void *opaque) {
    auto *reporter = static_cast<Reporter *>(opaque);
    if (!std::exchange(reporter->hasError, true))
      emitError(FileLineColLoc::get(reporter->context, diag.getFilename(),
                                    diag.getLineNo(), diag.getColumnNo() + 1),
                diag.getMessage());
  };
  llvm::yaml::Input input(text, &text, report, &reporter);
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
  const auto *file = static_cast<llvm::MemoryBufferRef *>(io.getContext());
  const char *position = static_cast<llvm::yaml::Input &>(io)
                             .getCurrentNode()
                             ->getSourceRange()
                             .Start.getPointer();
  Frame frame;
  frame.file = file->getBufferIdentifier();
  frame.line = 1 + std::count(file->getBufferStart(), position, '\n');
  return frame;
}

void sonde::mapVersion(llvm::yaml::IO &io, unsigned supported) {
  unsigned version = supported;
  io.mapRequired("version", version);
  if (version != supported)
    io.setError("the file has version " + Twine(version) +
                ", but this Sonde reads version " + Twine(supported));
}
