//===- TraceInterfaces.td - Interfaces for other dialects --*- tablegen -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_TRACEINTERFACES_TD
#define SONDE_DIALECT_TRACE_IR_TRACEINTERFACES_TD

include "mlir/IR/EnumAttr.td"
include "mlir/IR/Interfaces.td"

def Trace_SyncKind : I32Enum<"SyncKind", "reason why the host waits", [
  I32EnumCase<"ScalarRead", 0, "scalar-read">,
  I32EnumCase<"Branch", 1, "branch">,
  I32EnumCase<"LoopBound", 2, "loop-bound">,
  I32EnumCase<"DynamicShape", 3, "dynamic-shape">,
  I32EnumCase<"DeviceToHostCopy", 4, "d2h-copy">,
  I32EnumCase<"HostToDeviceCopy", 5, "h2d-copy">,
  I32EnumCase<"Wait", 6, "wait">,
  I32EnumCase<"Callback", 7, "callback">,
  I32EnumCase<"Print", 8, "print">,
  I32EnumCase<"Assert", 9, "assert">,
  I32EnumCase<"ErrorCheck", 10, "error-check">
]> {
  let cppNamespace = "::sonde::trace";
}

def Trace_Placement : I32Enum<"Placement", "where a value lives", [
  I32EnumCase<"Host", 0, "host">,
  I32EnumCase<"Device", 1, "device">
]> {
  let cppNamespace = "::sonde::trace";
}

def Trace_HostSyncOpInterface : OpInterface<"HostSyncOpInterface"> {
  let cppNamespace = "::sonde::trace";
  let description = [{
    Tells Sonde how an op divides its work between the host and the device.
    Every method has a default. For an op that implements the interface, these
    answers take the place of a rules file's answers to the same questions.
  }];

  let methods = [
    InterfaceMethod<
      "Returns why the op makes the host wait, or nothing if it never does.",
      "::std::optional<::sonde::trace::SyncKind>", "getSyncKind", (ins), "",
      "return std::nullopt;">,
    InterfaceMethod<[{
        Returns the values that the host waits for. Unless there are none, the
        op is a sync only if one of them is on the device, or for a copy to the
        device, on the host.
      }],
      "::llvm::SmallVector<::mlir::Value>", "getSyncedValues", (ins), "",
      "return $_op->getOperands();">,
    InterfaceMethod<
      "Returns where a result lives, or nothing if with the operands.",
      "::std::optional<::sonde::trace::Placement>", "getResultPlacement",
      (ins "::mlir::OpResult":$result), "", "return std::nullopt;">,
    InterfaceMethod<
      "Returns false for a constant, a check and their like, which get no probes.",
      "bool", "isComputing", (ins), "", "return true;">,
    InterfaceMethod<
      "Returns true if the op's regions run on the device.",
      "bool", "hasDeviceRegions", (ins), "", "return false;">
  ];
}

def Trace_ProbeDataTypeInterface : TypeInterface<"ProbeDataTypeInterface"> {
  let cppNamespace = "::sonde::trace";
  let description = [{
    Gives probes the elements of a value of a custom type. `trace-lower-debug`
    asks for them, so the ops that it builds have to be lowered after that.
  }];

  let methods = [
    InterfaceMethod<
      "Returns the type of tensor that holds the elements, or null if none can.",
      "::mlir::TensorType", "getDataType">,
    InterfaceMethod<
      "Builds that tensor from a value of this type, and changes nothing else.",
      "::mlir::Value", "buildData",
      (ins "::mlir::OpBuilder &":$builder, "::mlir::Location":$loc,
           "::mlir::Value":$value)>
  ];
}

#endif // SONDE_DIALECT_TRACE_IR_TRACEINTERFACES_TD
