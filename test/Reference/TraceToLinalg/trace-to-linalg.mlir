// RUN: %opt %s -p 'builtin.module(convert-trace-to-linalg)' | FileCheck %s --implicit-check-not=trace.

!t = tensor<3xf32, #trace.device<"cuda:0">>

// Collections are flattened, None leaves a gap, and a write becomes a result.
// CHECK-LABEL: func @flat(
// CHECK-SAME:    %[[X:.*]]: tensor<3xf32> {sonde.name = "x", sonde.role = "pair_0"},
// CHECK-SAME:    %[[N:.*]]: f64 {sonde.name = "n", sonde.role = "pair_1"})
// CHECK-SAME:    -> (tensor<3xf32> {sonde.name = "result_1"}, tensor<3xf32> {sonde.name = "after_x"})
// CHECK:       %[[Y:.*]] = linalg.generic {{.*}} ins(%[[X]] :
// CHECK:         arith.truncf %[[N]]
// CHECK:         arith.mulf
// CHECK:       trace.debug post "p" of "prims.mul" results(%[[Y]]) {{.*}} {sonde.prims = ["mul"], variables = ["y"]}
// CHECK:       return %[[Y]], %[[Y]]
func.func @flat(%pair: !trace.collection {trace.variable = #trace.variable<pair>}) -> (!trace.none, !t) {
  %x, %n = trace.unpack_sequence %pair as [x, n] : !trace.collection -> !t, f64
  %y = trace.symbol "prims.mul"(%x, %n) as y : (!t, f64) -> !t
  trace.debug post "p" of "prims.mul" results(%y) : !t
  %0 = trace.symbol "prims.copy_"(%y, %x) : (!t, !t) -> !t
  %none = trace.literal(None) : () -> !trace.none
  return %none, %x : !trace.none, !t
}

// Statements may stand among other ops.
// CHECK-LABEL: func @mixed(
// CHECK:       scf.for
// CHECK:         %[[SIN:.*]] = linalg.generic
// CHECK:           math.sin
// CHECK:         scf.yield %[[SIN]] : tensor<3xf32>
func.func @mixed(%x: !t, %n: index) -> !t {
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c1 to %n step %c1 iter_args(%y = %x) -> !t {
    %z = trace.symbol "torch.sin"(%y) : (!t) -> !t
    scf.yield %z : !t
  }
  return %0 : !t
}
