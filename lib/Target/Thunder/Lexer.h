//===- Lexer.h - Lines and tokens of a trace --------------------*- C++ -*-===//

#ifndef SONDE_TARGET_THUNDER_LEXER_H
#define SONDE_TARGET_THUNDER_LEXER_H

#include "Target/Thunder/Source.h"

namespace sonde::thunder {

struct Token {
  enum Kind : uint8_t {
    Name,
    Integer,
    Float,
    String,
    /// One character, `**` or `...`.
    Punctuation,
    /// From `#` to the end of the line.
    Comment,
    /// The end of a statement, at a newline or the end of the file.
    End,
    /// Something that has been reported as an error.
    Error,
  };

  bool is(Kind other) const { return kind == other; }
  /// Tests for a keyword or a piece of punctuation.
  bool is(llvm::StringRef text) const {
    return (kind == Name || kind == Punctuation) && spelling == text;
  }

  Kind kind = End;
  llvm::StringRef spelling;
};

struct Line {
  size_t indent;
  /// The line without the white space at either end.
  llvm::StringRef text;
};

/// Splits the Python that Thunder prints into tokens. The parser looks at each
/// line first and says where a statement starts, because the statements of a
/// decomposition stand inside comments.
class Lexer {
public:
  explicit Lexer(const Source &source)
      : source(source), cursor(source.getText().begin()) {}

  bool atEndOfFile() const { return cursor == source.getText().end(); }
  Line peekLine() const;
  void skipLine();

  /// Makes `position` the start of the next line or statement. If `commented`,
  /// each further line of that statement starts with `#`.
  void restartAt(const char *position, bool commented = false);

  Token lex();

private:
  void skipBlanks();
  bool canContinue() const;
  void joinNextLine();
  Token lexNumber(const char *start);
  Token lexString(const char *start);
  Token makeToken(Token::Kind kind, const char *start) const;
  Token emitError(const char *position, const llvm::Twine &message) const;

  const Source &source;
  const char *cursor;
  bool commented = false;
  unsigned openBrackets = 0;
};

bool isIdentifier(llvm::StringRef text);

/// Returns the value of a string token, or nothing if an escape is malformed.
std::optional<std::string> decodeString(llvm::StringRef spelling);

} // namespace sonde::thunder

#endif // SONDE_TARGET_THUNDER_LEXER_H
