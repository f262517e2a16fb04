//===- ExprParser.cpp - Parser of Python expressions ----------------------===//

#include "Target/Thunder/ExprParser.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace mlir;
using namespace sonde::thunder;

bool ExprParser::consumeIf(StringRef text) {
  if (!token.is(text))
    return false;
  advance();
  return true;
}

ParseResult ExprParser::expect(StringRef text) {
  return consumeIf(text) ? success() : emitExpected("'" + text + "'");
}

ParseResult ExprParser::emitExpected(const Twine &expected) {
  if (token.is(Token::Error))
    return failure();
  InFlightDiagnostic diag = source.emitError(token.spelling.begin())
                            << "expected " << expected << ", but found ";
  if (token.spelling.begin() == source.getText().end())
    return diag << "the end of the file";
  if (token.is(Token::End))
    return diag << "the end of the line";
  if (token.is(Token::Comment))
    return diag << "a comment";
  return diag << "'" << token.spelling << "'";
}

ParseResult ExprParser::parseExpr(Expr &expr) {
  llvm::SaveAndRestore nested(depth, depth + 1);
  if (depth > kMaxNesting)
    return source.emitError(token.spelling.begin())
           << "the expression nests more than " << kMaxNesting << " deep";
  if (token.is("-"))
    return parseNegative(expr);
  return failure(parseAtom(expr) || parseSuffixes(expr));
}

ParseResult ExprParser::parseBracketed(StringRef close,
                                       function_ref<ParseResult()> element) {
  advance();
  while (!consumeIf(close)) {
    if (element())
      return failure();
    if (!consumeIf(",") && !token.is(close))
      return emitExpected("',' or '" + close + "'");
  }
  return success();
}

ParseResult ExprParser::parseAtom(Expr &expr) {
  const char *position = token.spelling.begin();
  if (token.is(Token::Name) || token.is("...")) {
    expr = Expr(Expr::Name, position, token.spelling);
    advance();
    return success();
  }
  if (token.is("("))
    return parseParenthesized(expr);
  if (token.is("[")) {
    expr = Expr(Expr::List, position);
    return parseBracketed(
        "]", [&] { return parseExpr(expr.children.emplace_back()); });
  }
  if (token.is("{")) {
    expr = Expr(Expr::Dict, position);
    return parseBracketed("}", [&] {
      return failure(parseExpr(expr.children.emplace_back()) || expect(":") ||
                     parseExpr(expr.children.emplace_back()));
    });
  }
  return parseLiteral(expr);
}

ParseResult ExprParser::parseLiteral(Expr &expr) {
  Builder builder(source.getContext());
  expr = Expr(Expr::Literal, token.spelling.begin(), token.spelling);
  if (token.is(Token::Integer)) {
    // An integer too wide for i64 keeps its digits, as a name.
    if (int64_t value; !token.spelling.getAsInteger(10, value))
      expr.value = builder.getI64IntegerAttr(value);
    else
      expr.value = trace::NameAttr::get(builder.getContext(),
                                        builder.getStringAttr(token.spelling));
  } else if (double value;
             token.is(Token::Float) && !token.spelling.getAsDouble(value)) {
    expr.value = builder.getF64FloatAttr(value);
  } else if (token.is(Token::String)) {
    std::optional<std::string> text = decodeString(token.spelling);
    if (!text)
      return source.emitError(expr.position)
             << "the string has a malformed escape";
    expr.value = builder.getStringAttr(*text);
  } else {
    return emitExpected("an expression");
  }
  advance();
  return success();
}

ParseResult ExprParser::parseNegative(Expr &expr) {
  const char *position = token.spelling.begin();
  advance();
  if (parseExpr(expr))
    return failure();

  Builder builder(source.getContext());
  if (auto integer = dyn_cast_or_null<IntegerAttr>(expr.value)) {
    expr.value = IntegerAttr::get(integer.getType(), -integer.getValue());
  } else if (auto real = dyn_cast_or_null<FloatAttr>(expr.value)) {
    expr.value = builder.getF64FloatAttr(-real.getValueAsDouble());
  } else if (isa_and_nonnull<trace::NameAttr>(expr.value)) {
    StringAttr digits = builder.getStringAttr("-" + expr.text);
    if (int64_t value; !digits.getValue().getAsInteger(10, value))
      expr.value = builder.getI64IntegerAttr(value);
    else
      expr.value = trace::NameAttr::get(builder.getContext(), digits);
  } else {
    return source.emitError(position) << "expected a number after '-'";
  }
  expr.position = position;
  return success();
}

ParseResult ExprParser::parseParenthesized(Expr &expr) {
  const char *position = token.spelling.begin();
  // Thunder's stand-in for an object that it cannot print.
  StringRef rest(position, source.getText().end() - position);
  if (rest.starts_with("(object of type ")) {
    while (!token.is(")")) {
      if (token.is(Token::End) || token.is(Token::Error))
        return emitExpected("')'");
      advance();
    }
    expr = Expr(Expr::Literal, position);
    expr.value = trace::NameAttr::get(
        source.getContext(),
        StringAttr::get(source.getContext(),
                        rest.take_front(token.spelling.end() - position)));
    advance();
    return success();
  }

  Expr tuple(Expr::Tuple, position);
  bool hasComma = false;
  if (parseBracketed(")", [&] {
        ParseResult result = parseExpr(tuple.children.emplace_back());
        hasComma |= token.is(",");
        return result;
      }))
    return failure();
  expr = std::move(tuple.children.size() == 1 && !hasComma ? tuple.children[0]
                                                           : tuple);
  return success();
}

ParseResult ExprParser::parseArgument(Expr &expr) {
  if (parseExpr(expr))
    return failure();
  if (expr.kind != Expr::Name || !consumeIf("="))
    return success();
  expr.kind = Expr::Keyword;
  return parseExpr(expr.children.emplace_back());
}

/// Returns the value of `float('inf')` and its like.
static std::optional<double> getSpecialFloat(const Expr &call) {
  if (call.children.size() != 2 || !call.children[0].isName("float"))
    return std::nullopt;
  auto text = dyn_cast_or_null<StringAttr>(call.children[1].value);
  if (!text)
    return std::nullopt;
  return StringSwitch<std::optional<double>>(text.getValue())
      .CaseLower("inf", INFINITY)
      .CaseLower("-inf", -INFINITY)
      .CaseLower("nan", NAN)
      .Default(std::nullopt);
}

ParseResult ExprParser::parseSuffixes(Expr &expr) {
  auto wrap = [&](Expr::Kind kind) {
    Expr outer(kind, expr.position);
    outer.children.push_back(std::move(expr));
    expr = std::move(outer);
  };
  llvm::SaveAndRestore nested(depth);
  while (token.is(".") || token.is("[") || token.is("(")) {
    if (++depth > kMaxNesting)
      return source.emitError(token.spelling.begin())
             << "the expression nests more than " << kMaxNesting << " deep";
    if (consumeIf(".")) {
      if (!token.is(Token::Name))
        return emitExpected("a name after '.'");
      wrap(Expr::Member);
      expr.text = token.spelling;
      advance();
    } else if (consumeIf("[")) {
      wrap(Expr::Subscript);
      if (parseExpr(expr.children.emplace_back()) || expect("]"))
        return failure();
    } else {
      wrap(Expr::Call);
      if (parseBracketed(
              ")", [&] { return parseArgument(expr.children.emplace_back()); }))
        return failure();
      if (std::optional<double> value = getSpecialFloat(expr)) {
        expr = Expr(Expr::Literal, expr.position);
        expr.value = Builder(source.getContext()).getF64FloatAttr(*value);
      }
    }
  }
  return success();
}
