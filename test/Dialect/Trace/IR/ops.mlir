// RUN: %opt %s -o %t.mlir && FileCheck %s < %t.mlir
// RUN: %opt %t.mlir | diff %t.mlir -
// RUN: %opt %s --mlir-print-op-generic | %opt | diff %t.mlir -
// RUN: %opt %s --emit-bytecode | %opt | diff %t.mlir -

// CHECK-DAG: #cuda = #trace.device<"cuda:0">
// CHECK-DAG: #cuda_1 = #trace.device<"cuda:1">
!t = tensor<3xf32, #trace.device<"cuda:0">>

// CHECK-LABEL: @probes
func.func @probes(%a: f32, %m: memref<?xf32>) {
  // CHECK: trace.debug pre "bare" of "a.b"{{$}}
  trace.debug pre "bare" of "a.b"
  // CHECK: trace.debug pre "p007" of "a.b" operands(%arg0, %arg1) : f32, memref<?xf32>
  trace.debug pre "p007" of "a.b" operands(%a, %m) : f32, memref<?xf32>
  // CHECK: "p99999999999" of "a.b" results([%arg0, None]) : f32 operands(1, k = %arg1) : memref<?xf32> header "x\0Ay"
  trace.debug post "p99999999999" of "a.b" results([%a, None]) : f32
      operands(1, k = %m) : memref<?xf32> header "x\ny"
  // CHECK: trace.debug post "10" of "a.b" results(%arg0) : f32{{$}}
  trace.debug post "10" of "a.b" results(%a) : f32
  return
}

// CHECK-LABEL: @symbols
func.func @symbols(%x: !t {trace.variable = #trace.variable<x>}) {
  // CHECK: %y = trace.symbol "ltorch.add"(%arg0, 1, alpha = 1) as y header "h" :
  // CHECK-NEXT: %[[SUM:.*]] = trace.symbol "prims.add"(%arg0, 1.0)
  // CHECK-NEXT: trace.yield %[[SUM]]
  %0 = trace.symbol "ltorch.add"(%x, 1, alpha = 1) as y header "h" : (!t) -> !t {
    %1 = trace.symbol "prims.add"(%x, 1.0) : (!t) -> !t
    trace.yield %1 : !t
  }
  // CHECK: %a, %n = trace.symbol "f"() as ([a<name_only>], ?, n "int 3") :
  %2:2 = trace.symbol "f"() as ([a<name_only>], ?, n "int 3")
      : () -> (tensor<f16, #trace.device<"cuda:1">>, i64)
  // CHECK: "numbers"(-3, -0.0, 1.0e-05, 1.5e+30, inf, neg_inf, nan, True, False)
  trace.symbol "numbers"(-3, -0.0, 1.0e-5, 1.5e30, inf, neg_inf, nan, True, False)
      : () -> ()
  // CHECK: "objects"(None, ..., torch.float32, slice(%n, None, 2), (), (%y), [], f())
  trace.symbol "objects"(None, ..., torch.float32, slice(%2#1, None, 2), (), (%0),
                         [], f()) : (i64, !t) -> ()
  // CHECK: "dicts"({}, {"k" = %y, (3) = [None], (None) = "v"})
  trace.symbol "dicts"({}, {"k" = %0, (3) = [None], (None) = "v"}) : (!t) -> ()
  // CHECK: "long_forms"(<#trace.name<"inf">>, <#trace.keyword<"a b" = #trace.value>, %y>, <3 : i8>)
  trace.symbol "long_forms"(<#trace.name<"inf">>,
      <#trace.keyword<"a b" = #trace.value>, %0>, 3 : i8) : (!t) -> ()
  // CHECK: trace.del %arg0, %y :
  trace.del %x, %0 : !t, !t
  // CHECK: trace.comment "note"
  trace.comment "note"
  return
}

// CHECK-LABEL: @sequences
func.func @sequences(%n: i64) {
  // CHECK: trace.literal(None) : () -> !trace.none
  %none = trace.literal(None) : () -> !trace.none
  // CHECK: trace.pack_sequence %arg0, %0 : i64, !trace.none -> tuple<i64, !trace.none>
  %tuple = trace.pack_sequence %n, %none : i64, !trace.none -> tuple<i64, !trace.none>
  // CHECK: %l = trace.pack_sequence -> !trace.collection as l kind list
  %list = trace.pack_sequence -> !trace.collection as l kind list
  // CHECK: trace.unpack_sequence %l kind list : !trace.collection{{$}}
  trace.unpack_sequence %list kind list : !trace.collection
  //      CHECK: %a, %b = trace.unpack_sequence %l as [a, b] : !trace.collection -> !trace.any, i64 element_types = [
  // CHECK-NEXT:   "cpu f32[3]",
  // CHECK-NEXT:   "int 4"
  // CHECK-NEXT: ]
  %0:2 = trace.unpack_sequence %list as [a, b] : !trace.collection
      -> !trace.any, i64 element_types = ["cpu f32[3]", "int 4"]
  return
}
