//===- Scope.cpp - Resolves the names in expressions ----------------------===//

#include "Target/Thunder/Scope.h"
#include "Dialect/Trace/IR/Expressions.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace sonde::thunder;
using namespace sonde::trace;

Scope Scope::nest(bool allowsStale) const {
  Scope nested(source, types);
  nested.parent = this;
  nested.allowsStaleNames = allowsStaleNames || allowsStale;
  return nested;
}

void Scope::bind(StringRef name, Value value) { variables[name] = value; }

void Scope::unbind(StringRef name) {
  variables.erase(name);
  deletions[name] = name.begin();
}

Value Scope::lookup(StringRef name) const {
  for (const Scope *scope = this; scope; scope = scope->parent)
    if (Value value = scope->variables.lookup(name))
      return value;
  return nullptr;
}

/// Tells what the text never defines from a variable that it fails to define.
bool Scope::isFreeName(StringRef name) const {
  if (allowsStaleNames)
    return true;
  static constexpr StringLiteral builtins[] = {
      "None", "...",  "bool", "int",   "float",    "complex",  "str", "tuple",
      "list", "dict", "inf",  "slice", "ellipsis", "NoneType", "nan"};
  // Objects from the trace's context are named `_<class>_<number>`.
  return !deletions.contains(name) &&
         (llvm::is_contained(builtins, name) || name.starts_with("_") ||
          types.isSizeName(name));
}

/// Returns `a.b.c` if `expr` has that form and `a` is no variable.
std::optional<std::string> Scope::getFreePath(const Expr &expr) const {
  if (expr.kind == Expr::Name)
    return expr.text.str();
  if (expr.kind != Expr::Member)
    return std::nullopt;
  const Expr &object = expr.children[0];
  if (object.kind == Expr::Name && lookup(object.text))
    return std::nullopt;
  std::optional<std::string> path = getFreePath(object);
  if (path)
    *path += ("." + expr.text).str();
  return path;
}

LogicalResult Scope::emitUndefined(const Expr &name) const {
  InFlightDiagnostic diag = source.emitError(name.position)
                            << "'" << name.text << "' is not defined";
  if (const char *deletion = deletions.lookup(name.text))
    diag.attachNote(source.getLoc(deletion)) << "it was deleted here";
  return diag;
}

FailureOr<Value> Scope::resolveVariable(const Expr &expr) const {
  if (expr.kind != Expr::Name)
    return source.emitError(expr.position) << "expected a variable";
  if (Value value = lookup(expr.text))
    return value;
  return emitUndefined(expr);
}

FailureOr<ArrayAttr> Scope::resolveAll(ArrayRef<Expr> exprs,
                                       SmallVectorImpl<Value> &operands) const {
  SmallVector<Attribute> attrs;
  for (const Expr &expr : exprs) {
    FailureOr<Attribute> attr = resolve(expr, operands);
    if (failed(attr))
      return failure();
    attrs.push_back(*attr);
  }
  return ArrayAttr::get(source.getContext(), attrs);
}

FailureOr<Attribute>
Scope::resolveCall(const Expr &expr, SmallVectorImpl<Value> &operands) const {
  Builder builder(source.getContext());
  const Expr &callee = expr.children[0];
  std::optional<std::string> name = getFreePath(callee);
  if (name && python::isReserved(*name))
    return source.emitError(callee.position)
           << "'" + *name + "' is reserved for Python's own syntax";
  SmallVector<Attribute> arguments;
  if (!name) {
    if (callee.kind != Expr::Member)
      return source.emitError(callee.position) << "expected a name to call";
    FailureOr<Attribute> object = resolve(callee.children[0], operands);
    if (failed(object))
      return failure();
    name = python::kMethod.str();
    arguments = {*object, builder.getStringAttr(callee.text)};
  }

  // These guards take classes, which may have any name.
  bool takesClasses = StringRef(*name).ends_with("check_instance") ||
                      StringRef(*name).ends_with("check_type");
  ArrayRef<Expr> exprs = ArrayRef(expr.children).drop_front();
  FailureOr<ArrayAttr> rest = takesClasses ? nest().resolveAll(exprs, operands)
                                           : resolveAll(exprs, operands);
  if (failed(rest))
    return failure();
  llvm::append_range(arguments, *rest);
  return Attribute(CallAttr::get(builder.getContext(),
                                 builder.getStringAttr(*name),
                                 builder.getArrayAttr(arguments)));
}

FailureOr<Attribute> Scope::resolve(const Expr &expr,
                                    SmallVectorImpl<Value> &operands) const {
  MLIRContext *context = source.getContext();
  Builder builder(context);
  if (expr.kind == Expr::Literal)
    return expr.value;
  if (expr.kind == Expr::Call)
    return resolveCall(expr, operands);
  if (expr.kind == Expr::Name) {
    if (Value value = lookup(expr.text)) {
      operands.push_back(value);
      return Attribute(ValueAttr::get(context));
    }
    if (expr.text == "True" || expr.text == "False")
      return Attribute(builder.getBoolAttr(expr.text == "True"));
    if (!isFreeName(expr.text))
      return emitUndefined(expr);
  }
  if (std::optional<std::string> path = getFreePath(expr))
    return Attribute(getNameExpr(context, *path));

  FailureOr<ArrayAttr> children = resolveAll(expr.children, operands);
  if (failed(children))
    return failure();
  switch (expr.kind) {
  case Expr::Tuple:
    return Attribute(TupleAttr::get(context, *children));
  case Expr::Dict:
    return Attribute(DictAttr::get(context, *children));
  case Expr::Keyword:
    return Attribute(KeywordAttr::get(context, builder.getStringAttr(expr.text),
                                      (*children)[0]));
  case Expr::Member:
    return Attribute(
        CallAttr::get(context, builder.getStringAttr(python::kGetAttr),
                      builder.getArrayAttr(
                          {(*children)[0], builder.getStringAttr(expr.text)})));
  case Expr::Subscript:
    return Attribute(CallAttr::get(
        context, builder.getStringAttr(python::kGetItem), *children));
  default:
    return Attribute(*children);
  }
}
