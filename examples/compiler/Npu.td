//===- Npu.td - A dialect for an imagined accelerator ------*- tablegen -*-===//

include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "sonde/Dialect/Trace/IR/TraceInterfaces.td"

def Npu_Dialect : Dialect {
  let name = "npu";
  let cppNamespace = "::npu";
  let useDefaultTypePrinterParser = 1;
}

def Npu_PackedType : TypeDef<Npu_Dialect, "Packed", [
    DeclareTypeInterfaceMethods<Trace_ProbeDataTypeInterface>]> {
  let summary = "Numbers in the accelerator's own layout";
  let mnemonic = "packed";
  let parameters = (ins "int64_t":$size);
  let assemblyFormat = "`<` $size `>`";
}

def Npu_PackOp : Op<Npu_Dialect, "pack", [Pure]> {
  let arguments = (ins 1DTensorOf<[F32]>:$tensor);
  let results = (outs Npu_PackedType:$packed);
  let assemblyFormat = "$tensor attr-dict `:` type($tensor) `to` qualified(type($packed))";
}

def Npu_UnpackOp : Op<Npu_Dialect, "unpack", [Pure]> {
  let arguments = (ins Npu_PackedType:$packed);
  let results = (outs 1DTensorOf<[F32]>:$tensor);
  let assemblyFormat = "$packed attr-dict `:` qualified(type($packed)) `to` type($tensor)";
}

def Npu_BroadcastOp : Op<Npu_Dialect, "broadcast", [
    Pure, DeclareOpInterfaceMethods<Trace_HostSyncOpInterface,
                                    ["getResultPlacement"]>]> {
  let summary = "Fills a tensor on the device with a number from the host";
  let arguments = (ins F32:$value);
  let results = (outs StaticShapeTensorOf<[F32]>:$result);
  let assemblyFormat = "$value attr-dict `:` type($result)";
}

def Npu_FetchOp : Op<Npu_Dialect, "fetch", [
    DeclareOpInterfaceMethods<Trace_HostSyncOpInterface, ["getSyncKind"]>]> {
  let summary = "Waits for the device, and returns a tensor's first element";
  let arguments = (ins 1DTensorOf<[F32]>:$tensor);
  let results = (outs F32:$value);
  let assemblyFormat = "$tensor attr-dict `:` type($tensor)";
}
