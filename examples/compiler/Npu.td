//===- Npu.td - A dialect for an imagined accelerator ------*- tablegen -*-===//

include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/IR/OpBase.td"
include "sonde/Dialect/Trace/IR/TraceInterfaces.td"

def Npu_Dialect : Dialect {
  let name = "npu";
  let cppNamespace = "::npu";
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
