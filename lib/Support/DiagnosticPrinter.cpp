//===- DiagnosticPrinter.cpp - Prints diagnostics -------------------------===//

#include "Support/DiagnosticPrinter.h"
#include "Support/Printable.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace sonde;

DiagnosticPrinter::DiagnosticPrinter(MLIRContext *context, SourceLines &sources,
                                     raw_ostream &os)
    : ScopedDiagnosticHandler(context), sources(sources), os(os) {
  setHandler([this](Diagnostic &diag) { print(diag); });
}

static raw_ostream &printSeverity(raw_ostream &os,
                                  DiagnosticSeverity severity) {
  switch (severity) {
  case DiagnosticSeverity::Error:
    return llvm::WithColor::error(os);
  case DiagnosticSeverity::Warning:
    return llvm::WithColor::warning(os);
  case DiagnosticSeverity::Note:
    return llvm::WithColor::note(os);
  case DiagnosticSeverity::Remark:
    return llvm::WithColor::remark(os);
  }
  llvm_unreachable("unknown severity");
}

/// Prints the part of `line` around `column`, and a caret under that.
static void printExcerpt(raw_ostream &os, StringRef line, size_t column) {
  constexpr size_t kReach = 160;
  if (line.empty() || column == 0 || column > line.size() + 1)
    return;
  size_t start = column > kReach ? column - kReach : 0;
  std::string excerpt = printable(line.slice(start, column + kReach));
  os << (llvm::json::isUTF8(excerpt) ? excerpt : llvm::json::fixUTF8(excerpt))
     << '\n';
  os.indent(column - 1 - start) << "^\n";
}

void DiagnosticPrinter::printMessage(Location loc, DiagnosticSeverity severity,
                                     StringRef message, bool showsLine) {
  auto place = loc->findInstanceOf<FileLineColRange>();
  if (place)
    os << printable(place.getFilename().getValue()) << ':'
       << place.getStartLine() << ':' << place.getStartColumn() << ": ";
  else if (auto named = loc->findInstanceOf<NameLoc>())
    os << printable(named.getName().getValue()) << ": ";
  printSeverity(os, severity) << printable(message) << '\n';
  if (place && showsLine)
    printExcerpt(os, sources.get(place.getFilename(), place.getStartLine()),
                 place.getStartColumn());
}

void DiagnosticPrinter::print(Diagnostic &diag) {
  constexpr unsigned kMaxCallers = 10;
  Location shown = diag.getLocation();
  printMessage(shown, diag.getSeverity(), diag.str(), /*showsLine=*/true);
  auto call = shown->findInstanceOf<CallSiteLoc>();
  for (unsigned depth = 0; call && depth < kMaxCallers; ++depth) {
    shown = call.getCaller();
    printMessage(shown, DiagnosticSeverity::Note, "called from",
                 /*showsLine=*/true);
    call = shown->findInstanceOf<CallSiteLoc>();
  }
  for (Diagnostic &note : diag.getNotes()) {
    printMessage(note.getLocation(), note.getSeverity(), note.str(),
                 /*showsLine=*/note.getLocation() != shown);
    shown = note.getLocation();
  }
}
