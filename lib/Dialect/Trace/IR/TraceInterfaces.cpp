//===- TraceInterfaces.cpp - Interfaces for other dialects ----------------===//

#include "sonde/Dialect/Trace/IR/TraceInterfaces.h"

#include "sonde/Dialect/Trace/IR/TraceInterfaceEnums.cpp.inc"
#include "sonde/Dialect/Trace/IR/TraceInterfaces.cpp.inc"
#include "sonde/Dialect/Trace/IR/TraceTypeInterfaces.cpp.inc"
