//===- ExprParser.h - Parser of Python expressions --------------*- C++ -*-===//

#ifndef SONDE_TARGET_THUNDER_EXPRPARSER_H
#define SONDE_TARGET_THUNDER_EXPRPARSER_H

#include "Target/Thunder/Lexer.h"
#include "Target/Thunder/Syntax.h"

namespace sonde::thunder {

/// How deep expressions, and decompositions, may nest. Python stops there too.
inline constexpr unsigned kMaxNesting = 200;

/// Parses the expressions that Thunder prints: there are no operators.
class ExprParser {
protected:
  explicit ExprParser(const Source &source) : source(source), lexer(source) {}

  mlir::ParseResult parseExpr(Expr &expr);

  void advance() { token = lexer.lex(); }
  bool consumeIf(llvm::StringRef text);
  mlir::ParseResult expect(llvm::StringRef text);

  /// Reports that the current token is not `expected`.
  mlir::ParseResult emitExpected(const llvm::Twine &expected);

  const Source &source;
  Lexer lexer;
  Token token;

private:
  mlir::ParseResult parseAtom(Expr &expr);
  mlir::ParseResult parseSuffixes(Expr &expr);
  mlir::ParseResult parseLiteral(Expr &expr);
  mlir::ParseResult parseNegative(Expr &expr);
  mlir::ParseResult parseParenthesized(Expr &expr);
  mlir::ParseResult parseArgument(Expr &expr);

  /// Parses from an opening bracket to `close`.
  mlir::ParseResult
  parseBracketed(llvm::StringRef close,
                 llvm::function_ref<mlir::ParseResult()> parseElement);

  unsigned depth = 0;
};

} // namespace sonde::thunder

#endif // SONDE_TARGET_THUNDER_EXPRPARSER_H
