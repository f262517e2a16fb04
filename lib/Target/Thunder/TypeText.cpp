//===- TypeText.cpp - Parser of the types in a trace ----------------------===//

#include "Target/Thunder/TypeText.h"
#include "Dialect/Trace/IR/PythonTypes.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "sonde/Dialect/Trace/IR/TraceTypes.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::thunder;

FailureOr<StatedType> TypeTextParser::parse(StringRef text) {
  StatedType &stated = parsed[text];
  if (stated.type)
    return stated;
  FailureOr<Type> type = parseType(text);
  if (failed(type))
    return failure();
  stated.type = *type;
  if (trace::describeType(*type) != text)
    stated.text = StringAttr::get(source.getContext(), text);
  return stated;
}

FailureOr<Type> TypeTextParser::parseType(StringRef text) {
  MLIRContext *context = source.getContext();
  Builder builder(context);
  auto [head, rest] = text.split(' ');
  Type known = StringSwitch<Type>(head)
                   .Case("bool", builder.getI1Type())
                   .Case("int", builder.getI64Type())
                   .Case("float", builder.getF64Type())
                   .Case("complex", ComplexType::get(builder.getF64Type()))
                   .Case("None", trace::PyNoneType::get(context))
                   .Default(nullptr);
  if (known)
    return known;
  if (head == "Collection" || head == "tuple" || head == "list")
    return trace::CollectionType::get(context);
  if (head == "FUTURE" || head == "DTensor")
    return parseTensor(rest);
  if (!text.starts_with("<") &&
      (text.contains('[') || head == "cpu" || head.starts_with("cuda")))
    return parseTensor(text);
  return Type(trace::AnyType::get(context));
}

FailureOr<Type> TypeTextParser::parseTensor(StringRef text) {
  MLIRContext *context = source.getContext();
  size_t bracket = text.find('[');
  if (bracket == StringRef::npos)
    return source.emitError(text.end()) << "expected a shape such as '[3, 4]'";

  StringRef head = text.take_front(bracket);
  StringRef dtypeName = head.substr(head.rfind(' ') + 1);
  Type dtype = trace::lookupDType(context, dtypeName);
  if (!dtype)
    return source.emitError(dtypeName.begin())
           << "unknown dtype '" << dtypeName << "'";

  StringRef rest = text.drop_front(bracket + 1);
  if (rest == "*]")
    return Type(UnrankedTensorType::get(dtype));
  SmallVector<int64_t> shape;
  while (!rest.consume_front("]")) {
    if (!shape.empty() && !rest.consume_front(","))
      return source.emitError(rest.begin())
             << "expected ',' or ']' in the shape";
    FailureOr<int64_t> size = parseSize(rest);
    if (failed(size))
      return failure();
    shape.push_back(*size);
  }
  // Only a DTensor's mesh and placements may follow.
  if (!rest.empty() && !rest.starts_with(" mesh="))
    return source.emitError(rest.begin()) << "unexpected text after the shape";

  StringRef device = head.drop_back(dtypeName.size()).trim();
  // A future prints its device as an object.
  std::string spelled = device.str();
  if (StringRef fields = device.split("Device(type='").second;
      !fields.empty()) {
    StringRef index = fields.split("index=").second.rtrim(')');
    spelled =
        (fields.split('\'').first + (index.empty() ? "" : ":") + index).str();
  }
  Attribute encoding;
  if (!spelled.empty())
    encoding =
        trace::DeviceAttr::get(context, StringAttr::get(context, spelled));
  return Type(RankedTensorType::get(shape, dtype, encoding));
}

FailureOr<int64_t> TypeTextParser::parseSize(StringRef &text) {
  text = text.ltrim();
  if (text.consume_front("?"))
    return ShapedType::kDynamic;
  if (text.starts_with("[IntegerProxy ") && text.contains(']')) {
    StringRef proxy = text.split(']').first;
    sizeNames.insert(proxy.split("name=").second.split(',').first);
    text = text.drop_front(proxy.size() + 1);
    return ShapedType::kDynamic;
  }
  const char *position = text.begin();
  int64_t size;
  if (text.consumeInteger(10, size) || size < 0)
    return source.emitError(position) << "expected a size in the shape";
  return size;
}
