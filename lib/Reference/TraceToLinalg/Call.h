//===- Call.h - The arguments of the call being lowered ---------*- C++ -*-===//

#ifndef SONDE_REFERENCE_TRACETOLINALG_CALL_H
#define SONDE_REFERENCE_TRACETOLINALG_CALL_H

#include "Reference/TraceToLinalg/Storage.h"

namespace sonde::trace_to_linalg {

/// A Python object while its trace is lowered. An empty one stands for the
/// result of an op that could not be lowered.
struct Object {
  Object() = default;
  Object(mlir::Value value) : value(value) {}
  Object(Scalar number) : value(number.getValue()) {}
  Object(Alias *alias) : value(alias->value), alias(alias) {}
  static Object getSequence(mlir::MLIRContext *context,
                            std::vector<Object> elements);
  static Object getNone(mlir::MLIRContext *context);

  bool isTensor() const {
    return value && mlir::isa<mlir::RankedTensorType>(value.getType());
  }
  bool isNumber() const;
  bool isSequence() const;
  explicit operator bool() const { return value || expr; }

  /// Returns the number that this is, in Python's type for it.
  Scalar getNumber(TensorBuilder &builder) const;

  /// A tensor, or a number that is not a literal.
  mlir::Value value;
  Alias *alias = nullptr;
  /// Anything else is an expression, with an object for each of its parts.
  mlir::Attribute expr;
  std::vector<Object> elements;
};

/// One argument. Asking for it as what it is not makes the builder fail, and
/// gives a null or zero result.
class Argument {
public:
  Argument(TensorBuilder &builder, const Object *object, llvm::StringRef name)
      : builder(&builder), object(object), name(name) {}

  llvm::StringRef getName() const { return name; }

  /// An argument that is left out is None too.
  bool isNone() const;
  bool isTensor() const { return object && object->isTensor(); }
  bool isNumber() const { return object && object->isNumber(); }
  bool isSequence() const { return object && object->isSequence(); }
  bool isList() const {
    return object && mlir::isa_and_nonnull<mlir::ArrayAttr>(object->expr);
  }
  bool is(llvm::StringRef nameOrString) const;
  /// Returns the value of a literal number.
  std::optional<double> getLiteral() const;
  /// Returns the start, stop and step of a slice, or nothing.
  std::vector<Argument> getSliceParts() const;

  mlir::Value asTensor() const;
  Alias *asAlias() const;
  Scalar asNumber() const;
  /// Takes a tensor of one element too.
  Scalar asScalar(mlir::Type type) const;
  int64_t asInt() const;
  int64_t asInt(int64_t fallback) const {
    return isNone() ? fallback : asInt();
  }
  bool asBool(bool fallback = false) const { return asInt(fallback) != 0; }
  mlir::Type asDType() const;

  /// Each of these takes a single element as a sequence of one.
  std::vector<Argument> asElements() const;
  Dims asInts() const;
  Shape asSizes() const;
  /// Repeats a single integer `count` times.
  Dims asInts(int64_t count, int64_t fallback) const;

  /// Dimensions may count from the end. As in PyTorch, a tensor of rank 0 takes
  /// dimension 0; `asDims` leaves that out.
  int64_t asDim(int64_t rank) const;
  int64_t asDim(int64_t rank, int64_t fallback) const;
  Dims asDims(int64_t rank) const;

private:
  void expected(const llvm::Twine &what) const;

  TensorBuilder *builder;
  const Object *object;
  llvm::StringRef name;
};

/// Each random op takes the next stream, so other ops do not change its
/// numbers.
struct RandomStreams {
  int64_t seed = 0, next = 0;
};

struct Call {
  /// The position of an argument that has to be given by keyword.
  static constexpr size_t kKeyword = -1;

  Argument operator()(size_t position, llvm::StringRef name) const;

  /// Returns the element type that the trace gives the result, or `fallback`.
  mlir::Type getResultDType(mlir::Type fallback = nullptr) const;
  /// Likewise, but asks the `dtype` keyword too.
  mlir::Type getCreatedDType(mlir::Type fallback) const;

  bool hasFailed() const { return builder.hasFailed(); }
  Object fail(const llvm::Twine &reason) const;
  Object makeTuple(std::vector<Object> elements) const;

  TensorBuilder &builder;
  Storage &storage;
  llvm::ArrayRef<Object> arguments;
  mlir::TypeRange resultTypes;
  RandomStreams &random;
};

} // namespace sonde::trace_to_linalg

#endif // SONDE_REFERENCE_TRACETOLINALG_CALL_H
