//===- Comments.cpp - What the comments of a trace mean -------------------===//

#include "Target/Thunder/Comments.h"
#include "Target/Thunder/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::thunder;
using trace::Notation;

/// Reads `name: "type"` or a bare `name`.
static std::optional<Declaration> parseTypeComment(StringRef text) {
  // Old versions write an argument as `x: "type" = x  (trivial unpack)`.
  if (text.ends_with("(trivial unpack)"))
    text = text.take_front(text.rfind('=')).rtrim();
  if (isIdentifier(text))
    return Declaration{text, text.begin(), Notation::NameOnly};
  auto [name, type] = text.split(": \"");
  if (!isIdentifier(name) || !type.consume_back("\""))
    return std::nullopt;
  return Declaration{name, text.begin(), Notation::Comment, type};
}

static void copyType(const Declaration &from, Declaration &to) {
  to.notation = from.notation;
  to.typeText = from.typeText;
}

/// Reads `path:line: text`.
static std::optional<SourceLine> parseSourceComment(StringRef comment) {
  for (size_t colon = comment.find(':', 1); colon != StringRef::npos;
       colon = comment.find(':', colon + 1)) {
    StringRef text = comment.drop_front(colon + 1);
    unsigned line;
    if (text.consumeInteger(10, line) || !text.consume_front(":") ||
        !(text.empty() || llvm::isSpace(text.front())))
      continue;
    text.consume_front(" ");
    text.consume_front("\t");
    return SourceLine{comment.take_front(colon), line, text};
  }
  return std::nullopt;
}

/// A header is free text, so the shape alone does not make a source comment.
/// Thunder sets one off with a blank line and a tab, which a paste may lose,
/// and never puts one above a debug call.
static std::optional<SourceLine> getSourceLine(const Statement &comment,
                                               const Statement &next) {
  std::optional<SourceLine> source = parseSourceComment(comment.text);
  if (!source)
    return std::nullopt;
  bool hasTab = comment.text.contains(": \t");
  bool isSource = next.kind == Statement::Probe
                      ? comment.followsBlankLine && hasTab
                      : comment.followsBlankLine || hasTab ||
                            source->path.ends_with(".py") ||
                            source->path.starts_with("<");
  return isSource ? source : std::nullopt;
}

/// Reads `name (empty sequence)`.
static std::optional<Statement> parseEmptyUnpack(const Statement &comment) {
  auto [name, kind] = comment.text.split(" (empty ");
  if (!isIdentifier(name) || !kind.consume_back(")"))
    return std::nullopt;
  Statement unpack(Statement::Unpack, comment.position);
  unpack.value = Expr(Expr::Name, name.begin(), name);
  unpack.sequenceKind = trace::symbolizeSequenceKind(kind);
  if (!unpack.sequenceKind && kind != "sequence")
    return std::nullopt;
  return unpack;
}

/// Returns true for what Thunder writes about an element that is no variable.
static bool isLiteralComment(StringRef text) {
  double number;
  return text == "None" || text == "True" || text == "False" ||
         !text.getAsDouble(number) ||
         (text.size() > 1 && text.front() == '\'' && text.back() == '\'');
}

/// Gives an unpack the types in the comments that follow it. Any of them may be
/// missing. Returns how many comments it used.
static size_t readElementTypes(Statement &unpack, ArrayRef<Statement> rest) {
  MutableArrayRef<Declaration> elements = unpack.declarations;
  size_t used = 0;
  for (; used < rest.size() && rest[used].kind == Statement::Comment; ++used) {
    StringRef text = rest[used].text;
    std::optional<Declaration> stated =
        isLiteralComment(text)
            ? Declaration{"_", text.begin(), Notation::Comment, text, true}
            : parseTypeComment(text);
    if (!stated)
      break;
    elements = elements.drop_until(
        [&](Declaration &element) { return element.name == stated->name; });
    if (elements.empty())
      break;
    copyType(*stated, elements.front());
    elements.front().isPlaceholder = stated->isPlaceholder;
    elements = elements.drop_front();
  }
  return used;
}

static bool readsUnderscore(const Expr &expr) {
  return expr.isName("_") || llvm::any_of(expr.children, readsUnderscore);
}

/// Thunder prints `_` for a literal result, and also for a variable that the
/// user named so. It is a variable if it has a type or is read later.
static void findPlaceholders(MutableArrayRef<Statement> statements,
                             bool isReadLater) {
  for (Statement &statement : llvm::reverse(statements)) {
    bool definesVariable = false;
    for (Declaration &target : llvm::reverse(statement.declarations)) {
      if (target.name != "_" || target.isPlaceholder)
        continue;
      bool isTyped = target.notation != Notation::Unstated;
      bool isAlone = statement.target.kind == Expr::Name;
      target.isPlaceholder =
          !isTyped && (isAlone || !isReadLater || definesVariable);
      definesVariable |= !target.isPlaceholder;
    }
    findPlaceholders(statement.decomposition, definesVariable);
    // In `l = [a, _, ]` the `_` is a literal.
    isReadLater = (isReadLater && !definesVariable) ||
                  (statement.value.kind != Expr::List &&
                   readsUnderscore(statement.value));
  }
}

namespace {
/// Interprets the comments among one list of statements.
class CommentReader {
public:
  CommentReader(const Source &source, MutableArrayRef<Parameter> parameters)
      : source(source), parameters(parameters) {
    for (Parameter &parameter : parameters)
      untyped[parameter.declaration.name] = &parameter;
  }

  LogicalResult read(std::vector<Statement> &statements);

private:
  bool readParameterType(const Statement &comment);
  LogicalResult readTrailingComment(Statement &statement);
  void attach(Statement &statement);
  void flushComments();

  const Source &source;
  MutableArrayRef<Parameter> parameters;
  llvm::StringMap<Parameter *> untyped;
  /// The first parameter whose comment could still be in its usual place.
  Parameter *nextParameter = parameters.begin();

  std::vector<Statement> result;
  /// The comments since the last statement.
  std::vector<Statement> comments;
  /// Whether the last statement inherited its source line.
  bool inheritedSource = false;
};
} // namespace

/// Returns true if nothing of the comment is left to keep.
bool CommentReader::readParameterType(const Statement &comment) {
  std::optional<Declaration> stated = parseTypeComment(comment.text);
  Parameter *parameter = stated ? untyped.lookup(stated->name) : nullptr;
  if (!parameter)
    return false;
  bool isInPlace =
      result.empty() && comments.empty() && parameter >= nextParameter;
  if (!isInPlace && stated->notation == Notation::NameOnly)
    return false;
  untyped.erase(stated->name);
  copyType(*stated, parameter->declaration);
  if (isInPlace) {
    nextParameter = parameter + 1;
    return true;
  }
  // A prologue states types further down. The comment keeps its place.
  parameter->declaration.notation = Notation::Unstated;
  flushComments();
  result.push_back(comment);
  return true;
}

LogicalResult CommentReader::readTrailingComment(Statement &statement) {
  if (statement.text.empty())
    return success();
  if (statement.kind == Statement::Assign &&
      statement.target.kind == Expr::Name) {
    Declaration &target = statement.declarations[0];
    std::optional<Declaration> stated = parseTypeComment(statement.text);
    if (stated && stated->name == target.name) {
      copyType(*stated, target);
      return success();
    }
    if (stated && stated->notation == Notation::Comment)
      return source.emitError(statement.text.begin())
             << "the comment gives the type of '" << stated->name
             << "', but the statement defines '" << target.name << "'";
    if (statement.text.starts_with((target.name + ":").str()))
      return source.emitError(statement.text.begin())
             << "expected the type of '" << target.name << "' in double quotes";
  }
  comments.emplace_back(Statement::Comment, statement.text.begin()).text =
      statement.text;
  return success();
}

void CommentReader::flushComments() {
  llvm::move(comments, std::back_inserter(result));
  comments.clear();
}

/// Gives `statement` its source line and header from the comments above it.
void CommentReader::attach(Statement &statement) {
  // Thunder repeats a source comment after every statement that has no source,
  // such as a `del`. So a line holds only for an unbroken run of calls.
  Statement *previous = result.empty() ? nullptr : &result.back();
  std::optional<SourceLine> running =
      previous ? previous->source : std::nullopt;

  for (auto comment = comments.begin(); comment != comments.end(); ++comment) {
    statement.source = getSourceLine(*comment, statement);
    if (!statement.source)
      continue;
    if (running && inheritedSource && running->path == statement.source->path &&
        running->line == statement.source->line)
      previous->source.reset();
    std::move(comments.begin(), comment, std::back_inserter(result));
    comments.erase(comments.begin(), std::next(comment));
    break;
  }
  inheritedSource = !statement.source && statement.isCall();
  if (inheritedSource)
    statement.source = running;

  if (!comments.empty() &&
      (statement.isCall() || statement.kind == Statement::Probe)) {
    statement.header = llvm::join(
        llvm::map_range(comments, [](Statement &line) { return line.text; }),
        "\n");
    comments.clear();
  }
  flushComments();
}

LogicalResult CommentReader::read(std::vector<Statement> &statements) {
  for (size_t i = 0; i < statements.size(); ++i) {
    Statement &statement = statements[i];
    if (statement.kind == Statement::Comment) {
      if (readParameterType(statement))
        continue;
      std::optional<Statement> unpack = parseEmptyUnpack(statement);
      if (!unpack && statement.text != "_ (unused)" &&
          !statement.text.ends_with(" (empty dict)")) {
        comments.push_back(std::move(statement));
        continue;
      }
      flushComments();
      result.push_back(std::move(unpack ? *unpack : statement));
      continue;
    }

    if (statement.kind == Statement::Unpack)
      i += readElementTypes(statement, ArrayRef(statements).drop_front(i + 1));
    if (failed(readTrailingComment(statement)) ||
        (!statement.decomposition.empty() &&
         failed(CommentReader(source, {}).read(statement.decomposition))))
      return failure();
    attach(statement);
    result.push_back(std::move(statement));
  }
  flushComments();
  statements = std::move(result);
  return success();
}

LogicalResult thunder::interpretComments(const Source &source, Trace &trace) {
  if (failed(CommentReader(source, trace.parameters).read(trace.body)))
    return failure();
  findPlaceholders(trace.body, /*isReadLater=*/false);
  return success();
}
