//===- TraceOps.td - Ops of the trace dialect --------------*- tablegen -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_TRACEOPS_TD
#define SONDE_DIALECT_TRACE_IR_TRACEOPS_TD

include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "sonde/Dialect/Trace/IR/TraceAttrs.td"
include "sonde/Dialect/Trace/IR/TraceTypes.td"

class Trace_Op<string mnemonic, list<Trait> traits = []>
    : Op<Trace_Dialect, mnemonic, traits>;

// Results print under the names of their Python variables.
defvar NamedResults =
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>;

defvar WritesTrace =
    MemoryEffects<[MemWrite<Resource<"::sonde::trace::TraceResource">>]>;

// Everywhere but in memory, a probe's name is a string.
def Trace_ProbeNameProp : Property<"::sonde::trace::ProbeName", "string"> {
  let convertToAttribute =
      "return ::mlir::StringAttr::get($_ctxt, $_storage.str());";
  let convertFromAttribute = [{
    auto text = ::llvm::dyn_cast<::mlir::StringAttr>($_attr);
    if (!text)
      return $_diag() << "expected the probe's name to be a string";
    $_storage = ::sonde::trace::ProbeName(text.getContext(), text.getValue());
    return ::mlir::success();
  }];
  let parser = [{
    std::string text;
    if ($_parser.parseString(&text))
      return ::mlir::failure();
    $_storage = ::sonde::trace::ProbeName($_parser.getContext(), text);
  }];
  let printer = "$_printer.printString($_storage.str())";
  let readFromMlirBytecode = [{
    ::mlir::StringAttr text;
    if (::mlir::failed($_reader.readAttribute(text)))
      return ::mlir::failure();
    $_storage = ::sonde::trace::ProbeName(text.getContext(), text.getValue());
  }];
  let writeToMlirBytecode = [{
    $_writer.writeAttribute(::mlir::StringAttr::get($_ctxt, $_storage.str()));
  }];
}

def Trace_DebugOp : Trace_Op<"debug", [
    MemRefsNormalizable,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "A named probe before or after one op";
  let description = [{
    Observes the values around the op named by `target`. A `pre` probe sees that
    op's operands, and a `post` probe its results and then its operands.
    `header` is the text that a callback returned for this probe. Once a trace
    is lowered, `variables` keeps its names for the values.

    The probe reads the memrefs that it observes and writes a resource of its
    own, so it is neither erased nor reordered with other probes. It returns
    nothing, so the program computes the same with it as without.

    Invariants:
    - The first `num_outputs` values are results. A `pre` probe has none.
    - Each expression holds one `#trace.value` for each of its operands.
    - `variables` has one entry for each value.

    Names need not be unique, as inlining and unrolling copy probes.

    ```mlir
    trace.debug pre "debug_pre_arith_addf1" of "arith.addf"
        operands(%a, %b) : f32, f32
    %sum = arith.addf %a, %b : f32
    trace.debug post "debug_post_arith_addf1" of "arith.addf"
        results(%sum) : f32 operands(%a, %b) : f32, f32 header "sum = 3"
    ```
  }];

  let arguments = (ins
    Trace_PhaseAttr:$phase,
    Trace_ProbeNameProp:$name,
    StrAttr:$target,
    Variadic<AnyType>:$values,
    DefaultValuedProp<I32Prop, "0">:$num_outputs,
    OptionalAttr<ArrayAttr>:$output_exprs,
    OptionalAttr<ArrayAttr>:$input_exprs,
    OptionalAttr<StrAttr>:$header,
    OptionalAttr<StrArrayAttr>:$variables
  );

  let builders = [
    OpBuilder<(ins "Phase":$phase, "ProbeName":$name,
                   "::mlir::StringAttr":$target,
                   "::mlir::ValueRange":$outputs, "::mlir::ValueRange":$inputs,
                   CArg<"::mlir::ArrayAttr", "nullptr">:$outputExprs,
                   CArg<"::mlir::ArrayAttr", "nullptr">:$inputExprs)>
  ];
  let skipDefaultBuilders = 1;

  let extraClassDeclaration = [{
    /// Returns the observed results of the target, and its operands.
    ::mlir::OperandRange getOutputs() {
      return getValues().take_front(getNumOutputs());
    }
    ::mlir::OperandRange getInputs() {
      return getValues().drop_front(getNumOutputs());
    }
  }];

  let assemblyFormat = [{
    `` $phase $name `of` $target ``
    custom<Observed>($values, type($values), $num_outputs, $output_exprs,
                     $input_exprs)
    (`header` $header^)? attr-dict
  }];
  let hasVerifier = 1;
}

def Trace_SymbolOp : Trace_Op<"symbol", [NamedResults, SingleBlock]> {
  let summary = "One call of a trace";
  let description = [{
    Calls the Python function `callee`. Nothing is assumed about its effects,
    so it is never erased, merged or moved.

    `arguments` are the call's [expressions](#expressions); without them the
    operands are the arguments. `targets` is the left side of the statement: a
    `#trace.variable` for each result, in tuples and lists as the trace wrote
    them. `header` is the comment above the statement.

    The optional region holds the call's decomposition, or the body of a
    fusion. It uses the values around it directly.

    For blame, a call may have a `dependence`: `"copy"` if it only views or
    copies elements, `"elementwise"`, or `"ranks"` if it receives from others.

    Statements that are not calls have reserved callees: `python.getitem`,
    `python.setitem`, `python.getattr`, `python.setattr`, `python.method` and,
    inside a decomposition, `python.return`.

    Invariants:
    - `arguments` holds one `#trace.value` for each operand.
    - `targets` holds one `#trace.variable` for each result.
    - The region has no arguments and ends in `trace.yield`.

    ```mlir
    %y = trace.symbol "ltorch.add"(%x, 1, alpha = 1) as y
        : (tensor<3xf32>) -> tensor<3xf32> {
      %0 = trace.symbol "prims.add"(%x, 1.0) : (tensor<3xf32>) -> tensor<3xf32>
      trace.yield %0 : tensor<3xf32>
    }
    ```
  }];

  let arguments = (ins
    StrAttr:$callee,
    Variadic<AnyType>:$inputs,
    OptionalAttr<ArrayAttr>:$arguments,
    OptionalAttr<AnyAttr>:$targets,
    OptionalAttr<StrAttr>:$header
  );
  let results = (outs Variadic<AnyType>:$outputs);
  let regions = (region MaxSizedRegion<1>:$decomposition);

  let assemblyFormat = [{
    $callee `` custom<Expressions>($inputs, $arguments)
    (`as` custom<Targets>($targets)^)? (`header` $header^)? attr-dict
    `:` functional-type($inputs, $outputs) ($decomposition^)?
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

def Trace_YieldOp
    : Trace_Op<"yield", [Pure, Terminator, HasParent<"SymbolOp">]> {
  let summary = "Ends a decomposition";
  let description = [{
    Gives the values that equal the results of the enclosing symbol. It has no
    operands where the decomposition does not define all of those results.
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def Trace_PackSequenceOp : Trace_Op<"pack_sequence", [Pure, NamedResults]> {
  let summary = "Builds a collection or a tuple";
  let description = [{
    A sequence is a value: its elements never change once it is built.

    Invariant: a builtin tuple's element types are the types of the operands.

    ```mlir
    %saved = trace.pack_sequence %x, %n : tensor<3xf32>, i64
        -> !trace.collection
    ```
  }];

  let arguments = (ins
    Variadic<AnyType>:$elements,
    OptionalAttr<Trace_SequenceKindAttr>:$kind,
    OptionalAttr<Trace_VariableAttr>:$variable
  );
  let results = (outs Trace_Sequence:$sequence);

  let assemblyFormat = [{
    ($elements^ `:` type($elements))? `->` type($sequence)
    (`as` custom<Variable>($variable)^)? (`kind` $kind^)? attr-dict
  }];
  let hasVerifier = 1;
}

def Trace_UnpackSequenceOp : Trace_Op<"unpack_sequence", [Pure, NamedResults]> {
  let summary = "Takes a collection or a tuple apart";
  let description = [{
    Returns every element of a sequence. `element_types`, which
    `trace-annotate-unpack` sets, says what each one is. A result of type
    `!trace.none` whose variable is `_` discards its element, whatever that is.

    An unpack of a pack folds to the pack's operands where the types are equal.

    Invariants:
    - The results match a builtin tuple's elements in number and type.
    - `variables` and `element_types` have one entry for each result.

    ```mlir
    %x, %n = trace.unpack_sequence %saved as [x, n] : !trace.collection
        -> !trace.any, i64 element_types = [
      "cpu f32[3]",
      "int 4"
    ]
    ```
  }];

  let arguments = (ins
    AnyTypeOf<[Trace_Sequence, Trace_AnyType]>:$sequence,
    OptionalAttr<Trace_SequenceKindAttr>:$kind,
    OptionalAttr<TypedArrayAttrBase<Trace_VariableAttr,
                                    "array of variables">>:$variables,
    OptionalAttr<StrArrayAttr>:$element_types
  );
  let results = (outs Variadic<AnyType>:$elements);

  let extraClassDeclaration = [{
    /// Returns true if the element is discarded, as `_` is in Python.
    bool discards(unsigned index);
  }];

  let assemblyFormat = [{
    $sequence (`as` custom<Variables>($variables)^)? (`kind` $kind^)?
    attr-dict `:` type($sequence) (`->` type($elements)^)?
    (`element_types` `=` custom<OnePerLine>($element_types)^)?
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Trace_LiteralOp : Trace_Op<"literal", [Pure, NamedResults]> {
  let summary = "The value of a Python expression";
  let description = [{
    Makes a value of one [expression](#expressions), such as a `None`, a number
    or a dict that a trace returns.

    Invariant: the expression holds one `#trace.value` for each operand.

    ```mlir
    %none = trace.literal(None) : () -> !trace.none
    %out = trace.literal({"loss" = %x}) : (tensor<f32>) -> !trace.any
    ```
  }];

  let arguments = (ins
    Variadic<AnyType>:$inputs,
    AnyAttr:$expr,
    OptionalAttr<Trace_VariableAttr>:$variable
  );
  let results = (outs AnyType:$result);

  let assemblyFormat = [{
    `(` custom<Expression>($inputs, $expr) `)`
    (`as` custom<Variable>($variable)^)? attr-dict
    `:` functional-type($inputs, $result)
  }];
  let hasVerifier = 1;
}

def Trace_DelOp : Trace_Op<"del", [WritesTrace]> {
  let summary = "Python's `del` statement";
  let description = [{
    Marks where a trace drops its references to values. It changes no value.

    ```mlir
    trace.del %x : tensor<3xf32>
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
  let hasVerifier = 1;
}

def Trace_CommentOp : Trace_Op<"comment", [WritesTrace]> {
  let summary = "A comment that is not the header of a call";
  let description = [{
    ```mlir
    trace.comment "kwargs (empty dict)"
    ```
  }];
  let arguments = (ins StrAttr:$text);
  let assemblyFormat = "$text attr-dict";
}

#endif // SONDE_DIALECT_TRACE_IR_TRACEOPS_TD
