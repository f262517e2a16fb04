//===- Parser.cpp - Parser of Thunder's printed traces --------------------===//

#include "Target/Thunder/Parser.h"
#include "Target/Thunder/ExprParser.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::thunder;

static constexpr StringLiteral kHeading = "# Constructed by";

static bool startsWithWord(StringRef text, StringRef word) {
  return text.consume_front(word) &&
         (text.empty() || !isIdentifier(("a" + text.take_front()).str()));
}

static bool isImport(StringRef text) {
  return text.starts_with("import ") ||
         (text.starts_with("from ") && text.contains(" import "));
}

static bool isDecorator(StringRef text) {
  return text.consume_front("@") &&
         isIdentifier(text.take_front(text.find_first_of(".(")));
}

/// Docker's log starts each line with `#` and a number.
static bool isComment(StringRef text) {
  return text.consume_front("#") &&
         (text.empty() || !llvm::isDigit(text.front()));
}

/// Returns what follows the `#` and one space.
static StringRef getCommentText(StringRef comment) {
  comment.consume_front("#");
  comment.consume_front(" ");
  return comment;
}

static bool isProbeCall(const Expr &expr) {
  if (expr.kind != Expr::Call || expr.children[0].kind != Expr::Name)
    return false;
  StringRef callee = expr.children[0].text;
  return (callee.starts_with("debug_pre_") ||
          callee.starts_with("debug_post_")) &&
         llvm::isDigit(callee.back());
}

/// A forward that returns its `flat_output` goes on with what it saves.
static bool lacksSavedValues(ArrayRef<Expr> returned) {
  return returned.size() == 1 && returned[0].kind == Expr::Dict &&
         llvm::any_of(returned[0].children, [](const Expr &item) {
           return item.text == "'flat_output'";
         });
}

namespace {
class Parser : ExprParser {
public:
  explicit Parser(const Source &source) : ExprParser(source) {}

  FailureOr<std::vector<Trace>> parseFile();

private:
  ParseResult parseSignature(Trace &trace);
  ParseResult parseBody(Trace &trace, size_t defIndent);
  ParseResult parseLine(StringRef text, bool commented, Trace &trace,
                        std::vector<Statement> &statements);
  ParseResult parseAssignment(Statement &statement, Trace &trace);
  ParseResult parseUnpack(Statement &statement, Trace &trace);
  ParseResult parseReturn(Statement &statement);
  ParseResult parseEnd(Statement &statement);
  ParseResult declareTargets(const Expr &target, Statement &statement);
};
} // namespace

FailureOr<std::vector<Trace>> Parser::parseFile() {
  std::vector<Trace> traces;
  SmallVector<StringRef> preamble;
  // The first import or decorator that still waits for its `def`.
  const char *pending = nullptr;
  // Likewise for a heading, which other text may follow.
  const char *heading = nullptr;
  bool decorated = false;
  bool skipping = false;
  SmallVector<const char *> skipped;

  while (!lexer.atEndOfFile()) {
    auto [indent, text] = lexer.peekLine();
    // Printing a list of traces puts a bracket before the first.
    if (text.starts_with("[#") || text.starts_with("[import "))
      text = text.drop_front();

    if (startsWithWord(text, "def")) {
      Trace &trace = traces.emplace_back();
      trace.preamble = llvm::join(preamble, "\n");
      lexer.restartAt(text.begin());
      if (parseSignature(trace) || parseBody(trace, indent))
        return failure();
      preamble.clear();
      pending = heading = nullptr;
      decorated = skipping = false;
      continue;
    }

    lexer.skipLine();
    if (text.empty()) {
      if (!preamble.empty())
        preamble.push_back(text);
    } else if (isComment(text)) {
      preamble.push_back(text);
      if (text.starts_with(kHeading) ||
          (text.end() == source.getText().end() && kHeading.starts_with(text)))
        heading = text.begin();
    } else if (isImport(text) || isDecorator(text)) {
      preamble.push_back(text);
      pending = pending ? pending : text.begin();
      decorated |= isDecorator(text);
    } else if (decorated) {
      return source.emitError(text.begin())
             << "expected 'def' after the decorators";
    } else if (startsWithWord(text, "return") || startsWithWord(text, "del") ||
               text.contains(")  # ")) {
      return source.emitError(text.begin())
             << "this statement is in no trace: it has no 'def' above it, or "
                "follows the 'return'";
    } else {
      preamble.clear();
      pending = nullptr;
      bool isFence = text.starts_with("```") || text.starts_with("~~~");
      if (!isFence && !std::exchange(skipping, true))
        skipped.push_back(text.begin());
    }
  }

  if (pending || heading)
    return source.emitError(pending ? pending : heading)
           << "the file ends before the 'def' of this trace";
  if (traces.empty())
    return source.emitError(source.getText().begin())
           << "found no Thunder trace: expected a line such as "
              "'def computation(x):'";
  for (const char *position : skipped)
    emitWarning(source.getLoc(position), "ignoring text outside a trace");
  return traces;
}

ParseResult Parser::parseSignature(Trace &trace) {
  advance();
  trace.position = token.spelling.begin();
  advance();
  if (!token.is(Token::Name))
    return emitExpected("the function's name");
  trace.name = token.spelling;
  advance();
  if (expect("("))
    return failure();

  llvm::DenseSet<StringRef> names;
  while (!consumeIf(")")) {
    const char *start = token.spelling.begin();
    // A lone `*` stays in the text of the parameter after it.
    if (consumeIf("*"))
      consumeIf(",");
    else
      consumeIf("**");
    if (!token.is(Token::Name))
      return emitExpected("a parameter");
    if (!names.insert(token.spelling).second)
      return source.emitError(token.spelling.begin())
             << "there are two parameters named '" << token.spelling << "'";
    Declaration declaration{token.spelling, token.spelling.begin()};
    advance();
    if (Expr value; consumeIf("=") && parseExpr(value))
      return failure();
    StringRef text(start, token.spelling.begin() - start);
    trace.parameters.push_back({declaration, text.rtrim()});
    if (!consumeIf(",") && !token.is(")"))
      return emitExpected("',' or ')'");
  }
  Statement ignored(Statement::Comment, trace.position);
  return failure(expect(":") || parseEnd(ignored));
}

ParseResult Parser::parseBody(Trace &trace, size_t defIndent) {
  // The open lists of statements: the body, then decompositions within it.
  struct Level {
    size_t indent;
    std::vector<Statement> *statements;
  };
  SmallVector<Level> levels = {{StringRef::npos, &trace.body}};
  bool followsBlankLine = false;

  while (!lexer.atEndOfFile()) {
    auto [indent, text] = lexer.peekLine();
    if (text.empty()) {
      followsBlankLine = true;
      lexer.skipLine();
      continue;
    }

    if (!text.starts_with("#")) {
      if (startsWithWord(text, "def") || isImport(text) || isDecorator(text) ||
          text.starts_with("```") ||
          (indent <= defIndent && levels[0].indent != StringRef::npos))
        break;
      if (indent <= defIndent)
        return source.emitError(text.begin())
               << "expected the body of '" << trace.name
               << "' to be indented; indentation marks its decompositions";
      levels.truncate(1);
      levels[0].indent = indent;
    }
    while (levels.size() > 1 && indent < levels.back().indent)
      levels.pop_back();
    std::vector<Statement> *statements = levels.back().statements;
    if (indent > levels.back().indent && !statements->empty() &&
        statements->back().isCall()) {
      if (levels.size() > kMaxNesting)
        return source.emitError(text.begin())
               << "decompositions nest more than " << kMaxNesting << " deep";
      statements = &statements->back().decomposition;
      levels.push_back({indent, statements});
    }

    bool commented = levels.size() > 1;
    if (parseLine(commented ? getCommentText(text) : text, commented, trace,
                  *statements))
      return failure();
    statements->back().followsBlankLine =
        std::exchange(followsBlankLine, false);
    if (!commented && statements->back().kind == Statement::Return)
      return success();
  }

  InFlightDiagnostic diag = source.emitError(lexer.peekLine().text.begin())
                            << "'" << trace.name
                            << "' ends without a 'return'; is it cut short?";
  diag.attachNote(source.getLoc(trace.position)) << "the trace starts here";
  return diag;
}

ParseResult Parser::parseLine(StringRef text, bool commented, Trace &trace,
                              std::vector<Statement> &statements) {
  Statement &statement =
      statements.emplace_back(Statement::Comment, text.begin());
  if (text.empty() || text.starts_with("#")) {
    statement.text = getCommentText(text);
    lexer.skipLine();
    return success();
  }

  lexer.restartAt(text.begin(), commented);
  advance();
  for (StringRef keyword : {"if", "for", "while", "with", "try"})
    if (token.is(keyword))
      return source.emitError(text.begin())
             << "a trace has no control flow, but found '" << keyword << "'";
  if (consumeIf("return"))
    return parseReturn(statement);
  if (!consumeIf("del"))
    return failure(parseAssignment(statement, trace) || parseEnd(statement));

  statement.kind = Statement::Del;
  // Old versions put the names in a list.
  bool isList = consumeIf("[");
  do {
    if (!token.is(Token::Name))
      return emitExpected("a variable");
    statement.value.children.emplace_back(Expr::Name, token.spelling.begin(),
                                          token.spelling);
    advance();
  } while (consumeIf(","));
  return failure((isList && expect("]")) || parseEnd(statement));
}

ParseResult Parser::parseAssignment(Statement &statement, Trace &trace) {
  if (parseExpr(statement.target))
    return failure();
  if (token.is(","))
    return parseUnpack(statement, trace);

  StringRef annotation;
  bool isAnnotated = statement.target.kind == Expr::Name && consumeIf(":");
  if (isAnnotated) {
    if (!token.is(Token::String))
      return emitExpected("a type in quotes");
    annotation = token.spelling.drop_front().drop_back();
    advance();
  } else if (!token.is("=") && statement.target.kind == Expr::Call) {
    statement.value = std::exchange(statement.target, Expr());
    statement.kind =
        isProbeCall(statement.value) ? Statement::Probe : Statement::Evaluate;
    return success();
  }

  statement.kind = Statement::Assign;
  if (expect("=") || parseExpr(statement.value))
    return failure();
  if (statement.target.kind == Expr::Member ||
      statement.target.kind == Expr::Subscript)
    return success();
  if (declareTargets(statement.target, statement))
    return failure();
  if (isAnnotated) {
    statement.declarations[0].notation = trace::Notation::Annotation;
    statement.declarations[0].typeText = annotation;
  }
  // `(a, b) = c` is an unpack too, though Thunder writes none that way.
  if (statement.target.isSequence() && statement.value.kind == Expr::Name &&
      statement.target.children.size() == statement.declarations.size())
    statement.kind = Statement::Unpack;
  return success();
}

ParseResult Parser::parseUnpack(Statement &statement, Trace &trace) {
  Expr targets(Expr::Tuple, statement.position);
  targets.children.push_back(std::move(statement.target));
  while (consumeIf(",") && !token.is("="))
    if (parseExpr(targets.children.emplace_back()))
      return failure();
  const char *equals = token.spelling.begin();
  if (expect("=") || parseExpr(statement.value) ||
      declareTargets(targets, statement))
    return failure();

  statement.kind = Statement::Assign;
  if (statement.value.kind != Expr::Call) {
    statement.kind = Statement::Unpack;
    for (const Expr &target : targets.children)
      if (target.kind != Expr::Name)
        return source.emitError(target.position)
               << "expected a name: an unpack does not nest";
    StringRef text(statement.position, equals - statement.position);
    trace.hasTallUnpacks |=
        text.count('\n') == targets.children.size() && text.find('\n') < 70;
  }
  statement.target = std::move(targets);
  return success();
}

ParseResult Parser::declareTargets(const Expr &target, Statement &statement) {
  if (target.kind == Expr::Name && isIdentifier(target.text)) {
    statement.declarations.push_back({target.text, target.position});
    return success();
  }
  if (!target.isSequence())
    return source.emitError(target.position)
           << "expected a name, a tuple or a list to assign to";
  for (const Expr &element : target.children)
    if (declareTargets(element, statement))
      return failure();
  return success();
}

ParseResult Parser::parseReturn(Statement &statement) {
  statement.kind = Statement::Return;
  if (token.spelling.begin() == source.getText().end())
    return emitExpected("what the trace returns");
  if (token.is(Token::End) || token.is(Token::Comment))
    return parseEnd(statement);

  do {
    // In a printed list of traces, the next one starts after the comma.
    if (token.is("import") || token.spelling.starts_with(kHeading)) {
      lexer.restartAt(token.spelling.begin());
      return success();
    }
    // A notebook starts it on the next line.
    if (token.is(Token::End) && !lexer.atEndOfFile() &&
        !lacksSavedValues(statement.value.children))
      return success();
    if (parseExpr(statement.value.children.emplace_back()))
      return failure();
  } while (consumeIf(","));
  if (token.spelling.begin() == source.getText().end() &&
      lacksSavedValues(statement.value.children))
    return emitExpected("the values that the forward saves");
  consumeIf("]");
  return parseEnd(statement);
}

ParseResult Parser::parseEnd(Statement &statement) {
  if (token.is(Token::Comment)) {
    statement.text = getCommentText(token.spelling);
    advance();
  }
  return token.is(Token::End) ? success() : emitExpected("the end of the line");
}

FailureOr<std::vector<Trace>> thunder::parseTraces(const Source &source) {
  return Parser(source).parseFile();
}
