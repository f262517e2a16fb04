//===- Lexer.cpp - Lines and tokens of a trace ----------------------------===//

#include "Target/Thunder/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

namespace sonde::thunder {

static bool isNameCharacter(char c) {
  return isAlnum(c) || c == '_' || !isASCII(c);
}

bool isIdentifier(StringRef text) {
  return !text.empty() && !isDigit(text.front()) &&
         all_of(text, isNameCharacter);
}

Line Lexer::peekLine() const {
  StringRef rest(cursor, source.getText().end() - cursor);
  StringRef line = rest.substr(0, rest.find('\n'));
  StringRef text = line.ltrim(" \t");
  size_t indent = 0;
  for (char c : line.drop_back(text.size()))
    indent = c == '\t' ? (indent / 8 + 1) * 8 : indent + 1;
  return {indent, text.rtrim(" \t")};
}

void Lexer::skipLine() {
  while (!atEndOfFile() && *cursor++ != '\n')
    ;
}

void Lexer::restartAt(const char *position, bool isCommented) {
  cursor = position;
  commented = isCommented;
  openBrackets = 0;
}

bool Lexer::canContinue() const {
  StringRef rest(cursor, source.getText().end() - cursor);
  return !commented || rest.drop_front().ltrim(" \t").starts_with("#");
}

void Lexer::joinNextLine() {
  skipLine();
  StringRef next = peekLine().text;
  if (commented && next.starts_with("#"))
    cursor = next.begin() + 1;
}

void Lexer::skipBlanks() {
  while (true) {
    if (*cursor == ' ' || *cursor == '\t')
      ++cursor;
    else if ((*cursor == '\n' && openBrackets > 0 && canContinue()) ||
             (*cursor == '\\' && peekLine().text.size() == 1))
      joinNextLine();
    else
      return;
  }
}

Token Lexer::makeToken(Token::Kind kind, const char *start) const {
  return {kind, StringRef(start, cursor - start)};
}

Token Lexer::emitError(const char *position, const Twine &message) const {
  source.emitError(position) << message;
  return {Token::Error, StringRef(position, 0)};
}

Token Lexer::lex() {
  skipBlanks();
  const char *start = cursor;
  if (atEndOfFile() || *cursor == '\n') {
    skipLine();
    return {Token::End, StringRef(start, 0)};
  }

  char c = *cursor;
  if (c == '#') {
    StringRef comment = peekLine().text;
    cursor = comment.end();
    return {Token::Comment, comment};
  }
  if (isDigit(c) || (c == '.' && isDigit(cursor[1])))
    return lexNumber(start);
  if (c == '\'' || c == '"')
    return lexString(start);
  if (isNameCharacter(c)) {
    while (isNameCharacter(*cursor))
      ++cursor;
    return makeToken(Token::Name, start);
  }
  if (!isPrint(c))
    return emitError(start, "unexpected control character 0x" +
                                utohexstr(static_cast<uint8_t>(c), false, 2));

  StringRef rest(cursor, source.getText().end() - cursor);
  if (rest.starts_with("..."))
    cursor += 2;
  else if (rest.starts_with("**"))
    cursor += 1;
  ++cursor;
  if (StringRef("([{").contains(c))
    ++openBrackets;
  else if (StringRef(")]}").contains(c) && openBrackets > 0)
    --openBrackets;
  return makeToken(Token::Punctuation, start);
}

Token Lexer::lexNumber(const char *start) {
  auto skipDigits = [&] {
    const char *first = cursor;
    while (isDigit(*cursor))
      ++cursor;
    return cursor != first;
  };
  Token::Kind kind = Token::Integer;
  skipDigits();
  if (*cursor == '.') {
    kind = Token::Float;
    ++cursor;
    skipDigits();
  }
  if (*cursor == 'e' || *cursor == 'E') {
    kind = Token::Float;
    ++cursor;
    if (*cursor == '+' || *cursor == '-')
      ++cursor;
    if (!skipDigits())
      return emitError(start, "malformed number: the exponent has no digits");
  }
  if (isNameCharacter(*cursor))
    return emitError(start, "malformed number");
  return makeToken(kind, start);
}

Token Lexer::lexString(const char *start) {
  char quote = *cursor++;
  bool escaped = false;
  for (; !atEndOfFile() && *cursor != '\n'; ++cursor) {
    if (*cursor == quote && !escaped) {
      ++cursor;
      return makeToken(Token::String, start);
    }
    escaped = !escaped && *cursor == '\\';
  }
  return emitError(start, "the string has no closing quote");
}

/// Appends the character whose number is the first `digits` of `text`.
static bool decodeCodePoint(StringRef &text, size_t digits, unsigned radix,
                            std::string &value) {
  unsigned codePoint;
  char bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
  char *end = bytes;
  if (text.size() < digits ||
      text.take_front(digits).getAsInteger(radix, codePoint) ||
      !ConvertCodePointToUTF8(codePoint, end))
    return false;
  text = text.drop_front(digits);
  value.append(bytes, end);
  return true;
}

std::optional<std::string> decodeString(StringRef spelling) {
  constexpr StringLiteral letters = "\\'\"abfnrtv";
  constexpr StringLiteral meanings = "\\'\"\a\b\f\n\r\t\v";
  StringRef text = spelling.drop_front().drop_back();
  std::string value;
  while (!text.empty()) {
    if (!text.consume_front("\\")) {
      value.push_back(text.front());
      text = text.drop_front();
      continue;
    }
    char c = text.front();
    if (size_t index = letters.find(c); index != StringRef::npos) {
      value.push_back(meanings[index]);
      text = text.drop_front();
    } else if (size_t width = StringRef("xuU").find(c);
               width != StringRef::npos) {
      text = text.drop_front();
      if (!decodeCodePoint(text, size_t(2) << width, 16, value))
        return std::nullopt;
    } else if (size_t octal = std::min({text.find_first_not_of("01234567"),
                                        text.size(), size_t(3)})) {
      decodeCodePoint(text, octal, 8, value);
    } else {
      // Python keeps the backslash of an escape that it does not know.
      value.push_back('\\');
    }
  }
  return value;
}

} // namespace sonde::thunder
