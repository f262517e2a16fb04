//===- TraceDialect.td - The trace dialect -----------------*- tablegen -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_TRACEDIALECT_TD
#define SONDE_DIALECT_TRACE_IR_TRACEDIALECT_TD

include "mlir/IR/DialectBase.td"

def Trace_Dialect : Dialect {
  let name = "trace";
  let cppNamespace = "::sonde::trace";
  let summary = "Recorded tensor programs, and probes for any dialect";
  let description = [{
    The dialect has two parts. `trace.debug` observes the values around an op
    of any dialect. The other ops hold a straight-line Python trace, such as
    one that Lightning Thunder prints, inside a `func.func`.

    Tensors are builtin tensors whose encoding is their device, Python numbers
    are `i1`, `i64`, `f64` and `complex<f64>`, and Python frames are locations.

    ## Expressions

    The arguments of a Python call mix values with literals. An op takes the
    values as operands and keeps the rest in a tree of attributes, in which
    each `#trace.value` stands for the next operand. The assembly shows the two
    merged.

    | Python | Assembly | Attribute |
    |---|---|---|
    | `x` | `%x` | `#trace.value` |
    | `1`, `0.5`, `float('inf')` | `1`, `0.5`, `inf` | integer, float |
    | `True`, `'mean'` | `True`, `"mean"` | bool, string |
    | `None`, `torch.float32` | the same | `#trace.name` |
    | `[a, b]` | `[%a, %b]` | array |
    | `(a,)` | `(%a)` | `#trace.tuple` |
    | `{'k': a}` | `{"k" = %a}` | `#trace.dict` |
    | `slice(1,None,None)` | `slice(1, None, None)` | `#trace.call` |
    | `alpha=1` | `alpha = 1` | `#trace.keyword` |

    ## Attributes on other ops

    | Attribute | On | Meaning |
    |---|---|---|
    | `trace.forward` | function | The forward whose saved values and outputs this backward receives |
    | `trace.preamble` | function | The comments, imports and decorators above the `def` |
    | `trace.def_name` | function | The name in the `def`, where the symbol had to differ |
    | `trace.bare_return` | function | The results are not written inside parentheses |
    | `trace.tall_unpacks` | function | Unpacks are written one element to a line |
    | `trace.variable` | argument | The argument's `#trace.variable` |
    | `trace.parameter` | argument | Its text in the signature, where that is more than its name |
    | `trace.placement` | argument, function result, op | `"host"` or `"device"`, as the user states it |
    | `trace.inferred_placement` | argument, op | What `trace-check-host-sync` found, for each result |
    | `trace.allow_sync` | op, function | Why the host syncs in it are intended |
  }];

  let discardableAttrs = (ins
    "::mlir::FlatSymbolRefAttr":$forward,
    "::mlir::StringAttr":$preamble,
    "::mlir::StringAttr":$def_name,
    "::mlir::UnitAttr":$bare_return,
    "::mlir::UnitAttr":$tall_unpacks
  );

  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kVariableAttrName = "trace.variable";
    static constexpr ::llvm::StringLiteral kParameterAttrName =
        "trace.parameter";
    static constexpr ::llvm::StringLiteral kPlacementAttrName =
        "trace.placement";
    static constexpr ::llvm::StringLiteral kInferredPlacementAttrName =
        "trace.inferred_placement";
    static constexpr ::llvm::StringLiteral kAllowSyncAttrName =
        "trace.allow_sync";

  private:
    void registerAttributes();
    void registerTypes();
    void registerBytecodeInterface();

  public:
  }];

  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

#endif // SONDE_DIALECT_TRACE_IR_TRACEDIALECT_TD
