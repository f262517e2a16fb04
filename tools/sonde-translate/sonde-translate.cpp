//===- sonde-translate.cpp - Reads and prints Thunder traces --------------===//

#include "Support/DiagnosticPrinter.h"
#include "Support/Exhaustion.h"
#include "Support/Filter.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Support/ToolUtilities.h"
#include "mlir/Tools/mlir-translate/Translation.h"
#include "sonde/Target/Thunder/Thunder.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
namespace cl = llvm::cl;

namespace {
/// These are `mlir-translate`'s, whose driver cannot be given other streams.
struct Flags {
  cl::opt<const Translation *, false, TranslationParser> translation{
      "", cl::desc("The translation"), cl::Required};
  cl::opt<std::string> input{cl::Positional, cl::desc("<input file>"),
                             cl::init("-")};
  cl::opt<std::string> output{"o", cl::desc("The output file"),
                              cl::value_desc("file"), cl::init("-")};
  cl::opt<bool> allowsUnregistered{
      "allow-unregistered-dialect",
      cl::desc("Allow ops of dialects that are not registered")};
  cl::opt<bool> splitsInput{
      "split-input-file",
      cl::desc("Translate each part between '// -----' lines on its own")};
  cl::opt<bool> verifiesDiagnostics{
      "verify-diagnostics",
      cl::desc("Check the diagnostics against the 'expected-*' comments")};
};
} // namespace

static LogicalResult translate(const Flags &flags,
                               std::unique_ptr<llvm::MemoryBuffer> text,
                               raw_ostream &os) {
  auto input = std::make_shared<llvm::SourceMgr>();
  input->AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(*text), SMLoc());
  MLIRContext context;
  context.allowUnregisteredDialects(flags.allowsUnregistered);
  context.printOpOnDiagnostic(false);
  if (flags.verifiesDiagnostics) {
    SourceMgrDiagnosticVerifierHandler verifier(*input, &context);
    (void)(*flags.translation)(input, os, &context);
    return verifier.verify();
  }
  sonde::SourceLines sources;
  sources.add(llvm::MemoryBuffer::getMemBuffer(*text));
  sonde::DiagnosticPrinter printer(&context, sources, llvm::errs());
  return (*flags.translation)(input, os, &context);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  sonde::reportExhaustion();
  sonde::registerThunderTranslations();
  registerAsmPrinterCLOptions();
  registerMLIRContextCLOptions();
  registerTranslationCLOptions();
  Flags flags;
  cl::ParseCommandLineOptions(argc, argv, "Sonde translation tool\n");

  auto translatePart = [&](std::unique_ptr<llvm::MemoryBuffer> text,
                           raw_ostream &os) {
    return translate(flags, std::move(text), os);
  };
  return sonde::runFilter(
      flags.input, flags.output,
      /*isMlir=*/std::not_fn(sonde::looksLikeThunder),
      [&](std::unique_ptr<llvm::MemoryBuffer> file, raw_ostream &os) {
        return splitAndProcessBuffer(std::move(file), translatePart, os,
                                     flags.splitsInput ? kDefaultSplitMarker
                                                       : "");
      });
}
