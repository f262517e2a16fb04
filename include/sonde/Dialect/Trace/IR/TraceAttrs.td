//===- TraceAttrs.td - Attributes of the trace dialect -----*- tablegen -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_TRACEATTRS_TD
#define SONDE_DIALECT_TRACE_IR_TRACEATTRS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "sonde/Dialect/Trace/IR/TraceDialect.td"

class Trace_Attr<string name, string attrMnemonic>
    : AttrDef<Trace_Dialect, name> {
  let mnemonic = attrMnemonic;
}

// The numbers of the cases are stored in bytecode.
class Trace_Enum<string name, string summary, list<EnumCase> cases>
    : I32Enum<name, summary, cases> {
  let cppNamespace = Trace_Dialect.cppNamespace;
}

def Trace_Phase : Trace_Enum<"Phase", "side of an op that a probe is on", [
  I32EnumCase<"Pre", 0, "pre">,
  I32EnumCase<"Post", 1, "post">
]>;
def Trace_PhaseAttr : EnumAttr<Trace_Dialect, Trace_Phase, "phase">;

def Trace_SequenceKind
    : Trace_Enum<"SequenceKind", "Python class of a sequence", [
  I32EnumCase<"Tuple", 0, "tuple">,
  I32EnumCase<"List", 1, "list">
]>;
def Trace_SequenceKindAttr
    : EnumAttr<Trace_Dialect, Trace_SequenceKind, "sequence_kind">;

def Trace_Notation
    : Trace_Enum<"Notation", "how a trace states a variable's type", [
  I32EnumCase<"Comment", 0, "comment">,
  I32EnumCase<"Annotation", 1, "annotation">,
  I32EnumCase<"NameOnly", 2, "name_only">,
  I32EnumCase<"Unstated", 3, "unstated">
]>;

def Trace_DeviceAttr : Trace_Attr<"Device", "device"> {
  let summary = "The device that holds a tensor";
  let description = [{
    The encoding of a ranked tensor, in PyTorch's spelling.

    ```mlir
    tensor<3xf32, #trace.device<"cuda:0">>
    ```
  }];
  let parameters = (ins "::mlir::StringAttr":$name);
  let assemblyFormat = "`<` $name `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// Returns the device of a tensor type, or null where it names none.
    static DeviceAttr lookup(::mlir::Type type);

    /// Returns false for `cpu` and `meta`.
    bool isAccelerator() const;
  }];
}

def Trace_VariableAttr : Trace_Attr<"Variable", "variable"> {
  let summary = "The Python variable that holds a value";
  let description = [{
    `type_text` is the type as the trace wrote it. It is present only where it
    says more than the MLIR type does, such as the value of a number or the
    names of symbolic sizes. `notation` is how the trace wrote it:

    | Notation | Python |
    |---|---|
    | `comment` (default) | `t = f()  # t: "cpu f32[3]"` |
    | `annotation` | `t: "cpu f32[3]" = args[0]` |
    | `name_only` | `t = f()  # t` |
    | `unstated` | `t = f()` |

    ```mlir
    #trace.variable<i97 "int 12">
    #trace.variable<t0<name_only>>
    ```
  }];
  let parameters = (ins
    "::mlir::StringAttr":$name,
    OptionalParameter<"::mlir::StringAttr">:$type_text,
    "Notation":$notation
  );
  let hasCustomAssemblyFormat = 1;
}

//===----------------------------------------------------------------------===//
// Expressions
//===----------------------------------------------------------------------===//

def Trace_ValueAttr : Trace_Attr<"Value", "value"> {
  let summary = "Stands for the op's next operand in an expression";
}

def Trace_NameAttr : Trace_Attr<"Name", "name"> {
  let summary = "A Python name that is not a variable of the trace";
  let description = [{
    `None`, `...`, `torch.float32`, or an object from the trace's context.
  }];
  let parameters = (ins "::mlir::StringAttr":$name);
  let assemblyFormat = "`<` $name `>`";
}

def Trace_TupleAttr : Trace_Attr<"Tuple", "tuple"> {
  let summary = "A Python tuple of expressions";
  let parameters = (ins "::mlir::ArrayAttr":$elements);
  let assemblyFormat = "`<` $elements `>`";
}

def Trace_DictAttr : Trace_Attr<"Dict", "dict"> {
  let summary = "A Python dict of expressions";
  let description = [{ `items` alternates between keys and their values. }];
  let parameters = (ins "::mlir::ArrayAttr":$items);
  let assemblyFormat = "`<` $items `>`";
  let genVerifyDecl = 1;
}

def Trace_CallAttr : Trace_Attr<"Call", "call"> {
  let summary = "A Python object written as a call, such as a slice";
  let parameters = (ins
    "::mlir::StringAttr":$callee,
    "::mlir::ArrayAttr":$arguments
  );
  let assemblyFormat = "`<` $callee `,` $arguments `>`";
}

def Trace_KeywordAttr : Trace_Attr<"Keyword", "keyword"> {
  let summary = "A keyword argument";
  let parameters = (ins "::mlir::StringAttr":$name, "::mlir::Attribute":$value);
  let assemblyFormat = "`<` $name `=` $value `>`";
}

#endif // SONDE_DIALECT_TRACE_IR_TRACEATTRS_TD
