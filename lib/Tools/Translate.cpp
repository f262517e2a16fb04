//===- Translate.cpp - Reads and prints Thunder's text --------------------===//

#include "Support/DiagnosticPrinter.h"
#include "Support/Exhaustion.h"
#include "Support/Filter.h"
#include "Tools/Tools.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Support/Timing.h"
#include "mlir/Support/ToolUtilities.h"
#include "mlir/Tools/mlir-translate/Translation.h"
#include "sonde/Target/Thunder/Thunder.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
namespace cl = llvm::cl;
using VerifierLevel = SourceMgrDiagnosticVerifierHandler::Level;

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
  cl::opt<std::string> inputMarker{
      "split-input-file", cl::ValueOptional,
      cl::desc("Translate each part between this marker, or '// -----', on its "
               "own")};
  cl::opt<std::string> outputMarker{
      "output-split-marker",
      cl::desc("A line to put between the parts' outputs")};
  cl::opt<VerifierLevel> verification{
      "verify-diagnostics", cl::ValueOptional,
      cl::desc("Check the diagnostics against the 'expected-*' comments"),
      cl::values(clEnumValN(VerifierLevel::All, "", "Check all of them"),
                 clEnumValN(VerifierLevel::All, "all", "Check all of them"),
                 clEnumValN(VerifierLevel::OnlyExpected, "only-expected",
                            "Allow those that are not expected"))};
  cl::opt<bool> showsErrorsOnly{
      "error-diagnostics-only",
      cl::desc("Leave out all diagnostics but errors")};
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
  if (flags.verification.getNumOccurrences() > 0) {
    SourceMgrDiagnosticVerifierHandler verifier(*input, &context,
                                                flags.verification);
    (void)(*flags.translation)(input, os, &context);
    return verifier.verify();
  }
  sonde::SourceLines sources;
  sources.add(llvm::MemoryBuffer::getMemBuffer(*text));
  sonde::DiagnosticPrinter printer(&context, sources, llvm::errs());
  ScopedDiagnosticHandler filter(&context, [&](Diagnostic &diag) {
    return success(flags.showsErrorsOnly &&
                   diag.getSeverity() != DiagnosticSeverity::Error);
  });
  return (*flags.translation)(input, os, &context);
}

int sonde::runTranslateTool(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  sonde::reportExhaustion();
  sonde::registerThunderTranslations();
  registerAsmPrinterCLOptions();
  registerMLIRContextCLOptions();
  registerTranslationCLOptions();
  registerDefaultTimingManagerCLOptions();
  Flags flags;
  cl::ParseCommandLineOptions(argc, argv, "Sonde translation tool\n");

  if (flags.inputMarker.getNumOccurrences() > 0 && flags.inputMarker.empty())
    flags.inputMarker = kDefaultSplitMarker;
  DefaultTimingManager timer;
  applyDefaultTimingManagerCLOptions(timer);
  TimingScope timing = timer.getRootScope();

  auto translatePart = [&](std::unique_ptr<llvm::MemoryBuffer> text,
                           raw_ostream &os) {
    return translate(flags, std::move(text), os);
  };
  return sonde::runFilter(
      flags.input, flags.output,
      /*isMlir=*/std::not_fn(sonde::looksLikeThunder),
      [&](std::unique_ptr<llvm::MemoryBuffer> file, raw_ostream &os) {
        return splitAndProcessBuffer(std::move(file), translatePart, os,
                                     flags.inputMarker, flags.outputMarker);
      });
}
