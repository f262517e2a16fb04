//===- Syntax.h - The syntax tree of a trace --------------------*- C++ -*-===//
//
// Every `StringRef` and position points into the `Source`.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_TARGET_THUNDER_SYNTAX_H
#define SONDE_TARGET_THUNDER_SYNTAX_H

#include "sonde/Dialect/Trace/IR/TraceAttrs.h"

#include <vector>

namespace sonde::thunder {

struct Expr {
  enum Kind : uint8_t {
    Name,      // text
    Literal,   // value: a number or a string
    Tuple,     // (children...)
    List,      // [children...]
    Dict,      // {children[0]: children[1], ...}
    Keyword,   // text=children[0]
    Member,    // children[0].text
    Subscript, // children[0][children[1]]
    Call,      // children[0](children[1]...)
  };

  Expr() = default;
  Expr(Kind kind, const char *position, llvm::StringRef text = {})
      : kind(kind), position(position), text(text) {}

  bool isName(llvm::StringRef name) const {
    return kind == Name && text == name;
  }
  bool isSequence() const { return kind == Tuple || kind == List; }

  Kind kind = Name;
  const char *position = nullptr;
  llvm::StringRef text;
  mlir::Attribute value;
  std::vector<Expr> children;
};

/// A variable that is being defined, and what the trace says of its type.
struct Declaration {
  llvm::StringRef name;
  const char *position = nullptr;
  trace::Notation notation = trace::Notation::Unstated;
  /// The type without its quotes, or the literal that a `_` stands for.
  llvm::StringRef typeText = {};
  /// A `_` that takes no value, as opposed to a variable of that name.
  bool isPlaceholder = false;
};

/// `# path:line: <tab>text`
struct SourceLine {
  llvm::StringRef path;
  unsigned line;
  llvm::StringRef text;
};

struct Statement {
  enum Kind : uint8_t {
    Assign,   // target = value
    Evaluate, // value
    Probe,    // value, a call of debug_pre_... or debug_post_...
    Unpack,   // declarations..., = value
    Del,      // del value.children...
    Return,   // return value.children...
    Comment,  // # text
  };

  Statement(Kind kind, const char *position) : kind(kind), position(position) {}

  /// Returns true if the statement calls something, which may decompose.
  bool isCall() const { return kind == Assign || kind == Evaluate; }

  Kind kind;
  const char *position;
  Expr target;
  Expr value;
  /// The names in `target`, from left to right.
  std::vector<Declaration> declarations;
  /// A comment's text, or the comment at the end of the line.
  llvm::StringRef text;
  bool followsBlankLine = false;
  /// The kind of an empty sequence, where the trace names it.
  std::optional<trace::SequenceKind> sequenceKind;
  std::optional<SourceLine> source;
  std::optional<std::string> header;
  std::vector<Statement> decomposition;
};

struct Parameter {
  Declaration declaration;
  /// The parameter as written, with any stars and default.
  llvm::StringRef text;
};

struct Trace {
  std::string preamble;
  llvm::StringRef name;
  const char *position = nullptr;
  std::vector<Parameter> parameters;
  /// The last statement is the return.
  std::vector<Statement> body;
  bool hasTallUnpacks = false;
};

} // namespace sonde::thunder

#endif // SONDE_TARGET_THUNDER_SYNTAX_H
