//===- TraceTypes.td - Types of the trace dialect ----------*- tablegen -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_TRACETYPES_TD
#define SONDE_DIALECT_TRACE_IR_TRACETYPES_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/CommonTypeConstraints.td"
include "sonde/Dialect/Trace/IR/TraceDialect.td"

class Trace_Type<string name, string typeMnemonic>
    : TypeDef<Trace_Dialect, name> {
  let mnemonic = typeMnemonic;
}

def Trace_CollectionType : Trace_Type<"Collection", "collection"> {
  let summary = "collection";
  let description = [{
    A sequence whose length and element types are not part of its type.
    `trace-annotate-unpack` works them out.
  }];
}

def Trace_NoneType : Trace_Type<"PyNone", "none"> {
  let summary = "Python's None";
  let description = [{ The type whose only value is `None`. }];
}

def Trace_AnyType : Trace_Type<"Any", "any"> {
  let summary = "value of unknown type";
  let description = [{
    A value about which the trace says nothing, or a Python object that has no
    MLIR type. It may turn out to be a tensor, a number or a sequence.
  }];
}

def Trace_Sequence : AnyTypeOf<[Trace_CollectionType, AnyTuple]>;

#endif // SONDE_DIALECT_TRACE_IR_TRACETYPES_TD
