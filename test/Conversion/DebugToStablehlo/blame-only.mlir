// RUN: %opt %s --allow-unregistered-dialect \
// RUN:   -p 'builtin.module(trace-insert-debug,trace-lower-debug{to=stablehlo blame-only manifest=%t.json})' \
// RUN:   | FileCheck %s
// RUN: FileCheck %s --check-prefix=PLAN < %t.json
// RUN: not %opt %s --allow-unregistered-dialect -p 'builtin.module(trace-lower-debug{blame-only})' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ERROR

// Only `convert` and the barrier have rows, and each takes one pass.
// CHECK-LABEL: func.func @step
// CHECK-COUNT-2: call @sonde_summary_1(
// CHECK-NOT: call
// CHECK: func.func private @sonde_summary_1(%{{.*}}: tensor<4xf32>)
// CHECK: stablehlo.reduce
// CHECK-NOT: stablehlo.reduce

// PLAN: "variable":"the cost"{{.*}}"exit":"loss"
// ERROR: blame-only needs to=stablehlo
func.func @step(%x: tensor<4xi32>) {
  %0 = "stablehlo.add"(%x, %x) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %1 = "stablehlo.convert"(%0) : (tensor<4xi32>) -> tensor<4xf32>
  %2 = "stablehlo.optimization_barrier"(%1) {sonde.exit = "the cost", sonde.role = "loss"}
      : (tensor<4xf32>) -> tensor<4xf32>
  %3 = "stablehlo.reshape"(%2) : (tensor<4xf32>) -> tensor<2x2xf32>
  %4 = "stablehlo.constant"() <{value = dense<1.0> : tensor<f32>}> : () -> tensor<f32>
  %5 = "stablehlo.reshape"(%4) : (tensor<f32>) -> tensor<1xf32>
  return
}
