//===- HloBuilder.h - Builds StableHLO with no dialect at hand --*- C++ -*-===//

#ifndef SONDE_CONVERSION_DEBUGTOSTABLEHLO_HLOBUILDER_H
#define SONDE_CONVERSION_DEBUGTOSTABLEHLO_HLOBUILDER_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace sonde::debug_to_stablehlo {

using Shape = llvm::ArrayRef<int64_t>;

inline mlir::RankedTensorType getTensorType(mlir::Value value) {
  return llvm::cast<mlir::RankedTensorType>(value.getType());
}

/// Ops go by their names without `stablehlo.`. Shapes are static, except where
/// it says otherwise.
class HloBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using Value = mlir::Value;

  HloBuilder(const ImplicitLocOpBuilder &builder)
      : ImplicitLocOpBuilder(builder) {}

  Value op(llvm::StringRef name, mlir::Type type, mlir::ValueRange operands,
           llvm::ArrayRef<mlir::NamedAttribute> attributes = {});
  /// Builds an op whose result has the type of its last operand.
  Value map(llvm::StringRef name, llvm::ArrayRef<Value> operands);
  Value compare(Value lhs, llvm::StringRef direction, Value rhs);
  Value select(Value mask, Value lhs, Value rhs) {
    return map("select", {mask, lhs, rhs});
  }
  Value convert(Value value, mlir::Type element);
  Value bitcast(Value value, mlir::Type element);

  Value fill(Shape shape, mlir::Type element, double number);
  /// These three take a tensor with one dynamic size too.
  Value fillLike(Value like, double number);
  Value spreadLike(Value like, Value scalar);
  /// Returns the row-major offset of each element, as a word.
  Value countLike(Value like);
  Value getSize(Value value, int64_t axis);

  Value reshape(Value value, Shape shape);
  /// `axes` says where each of the value's own axes goes.
  Value broadcast(Value value, Shape shape, Shape axes);
  Value iota(Shape shape, int64_t axis);
  Value slice(Value value, Shape starts, Shape sizes);
  /// Slices the last axis.
  Value getColumns(Value value, int64_t first, int64_t count = 1);
  Value update(Value value, Value part, Shape starts);
  Value concatenate(llvm::ArrayRef<Value> parts, int64_t axis);

  struct Reduction {
    llvm::StringRef name;
    Value terms;
    double start;
  };
  /// Makes one pass for all.
  mlir::ValueRange reduce(llvm::ArrayRef<Reduction> reductions, Shape axes);
  Value reduce(llvm::StringRef name, Value terms, double start, Shape axes) {
    return reduce(Reduction{name, terms, start}, axes).front();
  }

  mlir::Type getWordType() { return getIntegerType(32, /*isSigned=*/false); }

private:
  Value getShape(Value vector) { return reshape(getSize(vector, 0), 1); }
  mlir::NamedAttribute list(llvm::StringRef name, Shape numbers) {
    return getNamedAttr(name, getDenseI64ArrayAttr(numbers));
  }
};

} // namespace sonde::debug_to_stablehlo

#endif // SONDE_CONVERSION_DEBUGTOSTABLEHLO_HLOBUILDER_H
