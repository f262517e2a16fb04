//===- PrintMarks.h - Tells what kind of number is printed ------*- C++ -*-===//
//
// Text does not show whether `123456` was an integer or a rounded float. So the
// program prints a mark before each op that prints, and another after it.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_BISECT_RUN_PRINTMARKS_H
#define SONDE_BISECT_RUN_PRINTMARKS_H

#include "Bisect/Run/LeewayAnalysis.h"

namespace sonde::bisect {

/// `op` has to be one that `prints`.
PrintedKind describePrint(mlir::Operation *op, const LeewayAnalysis &leeways);

/// The marked program calls `printMark` under this symbol.
inline constexpr const char *kMarkSymbol = "sonde.mark";
void printMark(int32_t number);

/// This process can then run `module`, and no other that is marked.
void markPrints(mlir::ModuleOp module);

/// A part of a line, and what the mark before it says, if it has one.
struct MarkedText {
  llvm::StringRef text;
  std::optional<PrintedKind> kind;
};
/// `last` is the kind at the start of `line`, and becomes that at its end.
llvm::SmallVector<MarkedText> splitAtMarks(llvm::StringRef line,
                                           std::optional<PrintedKind> &last);

} // namespace sonde::bisect

#endif // SONDE_BISECT_RUN_PRINTMARKS_H
