//===- Assembly.h - Custom assembly directives ------------------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_ASSEMBLY_H
#define SONDE_DIALECT_TRACE_IR_ASSEMBLY_H

#include "mlir/IR/OpImplementation.h"
#include "sonde/Dialect/Trace/IR/TraceAttrs.h"

namespace sonde::trace {

using UnresolvedOperands =
    llvm::SmallVectorImpl<mlir::OpAsmParser::UnresolvedOperand>;

/// variable ::= name (`<` notation `>`)? type-text?
mlir::ParseResult parseVariable(mlir::AsmParser &parser,
                                VariableAttr &variable);
void printVariable(mlir::AsmPrinter &printer, mlir::Operation *,
                   VariableAttr variable);

/// variables ::= `[` variable (`,` variable)* `]`
mlir::ParseResult parseVariables(mlir::AsmParser &parser,
                                 mlir::ArrayAttr &variables);
void printVariables(mlir::AsmPrinter &printer, mlir::Operation *,
                    mlir::ArrayAttr variables);

/// targets ::= variable | `?` | `(` targets,* `)` | `[` targets,* `]`
///
/// `?` is a place that takes no result, which Python writes as `_`.
mlir::ParseResult parseTargets(mlir::AsmParser &parser,
                               mlir::Attribute &targets);
void printTargets(mlir::AsmPrinter &printer, mlir::Operation *,
                  mlir::Attribute targets);

/// One expression, with the operands in the places of its values.
mlir::ParseResult parseExpression(mlir::OpAsmParser &parser,
                                  UnresolvedOperands &operands,
                                  mlir::Attribute &expr);
void printExpression(mlir::OpAsmPrinter &printer, mlir::Operation *,
                     mlir::OperandRange operands, mlir::Attribute expr);

/// expressions ::= `(` expression,* `)`
mlir::ParseResult parseExpressions(mlir::OpAsmParser &parser,
                                   UnresolvedOperands &operands,
                                   mlir::ArrayAttr &exprs);
void printExpressions(mlir::OpAsmPrinter &printer, mlir::Operation *,
                      mlir::OperandRange operands, mlir::ArrayAttr exprs);

/// observed ::= (`results` typed)? (`operands` typed)?
/// typed    ::= expressions (`:` type,+)?
mlir::ParseResult
parseObserved(mlir::OpAsmParser &parser, UnresolvedOperands &values,
              llvm::SmallVectorImpl<mlir::Type> &types, int32_t &numOutputs,
              mlir::ArrayAttr &outputExprs, mlir::ArrayAttr &inputExprs);
void printObserved(mlir::OpAsmPrinter &printer, mlir::Operation *op,
                   mlir::OperandRange values, mlir::TypeRange,
                   int32_t numOutputs, mlir::ArrayAttr outputExprs,
                   mlir::ArrayAttr inputExprs);

/// An array, printed one element to a line.
mlir::ParseResult parseOnePerLine(mlir::AsmParser &parser,
                                  mlir::ArrayAttr &array);
void printOnePerLine(mlir::OpAsmPrinter &printer, mlir::Operation *,
                     mlir::ArrayAttr array);

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_IR_ASSEMBLY_H
