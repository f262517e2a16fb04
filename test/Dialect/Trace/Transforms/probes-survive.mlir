// RUN: %opt %s -p 'builtin.module(trace-insert-debug{functions=callee}, inline, \
// RUN:   canonicalize, cse, sccp, one-shot-bufferize{bufferize-function-boundaries}, \
// RUN:   buffer-deallocation-pipeline)' \
// RUN:   | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=call

func.func private @callee(%x: tensor<4xf32>, %s: f32) -> tensor<4xf32> {
  %unused = arith.addf %s, %s : f32
  %same = arith.addf %s, %s : f32
  %init = tensor.empty() : tensor<4xf32>
  %0 = linalg.exp ins(%x : tensor<4xf32>) outs(%init : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @main
// CHECK: "debug_pre_arith_addf1"
// CHECK: "debug_post_arith_addf1" of "arith.addf" results(%[[SUM:.*]]) : f32 operands
// CHECK: "debug_pre_arith_addf2"
// CHECK: "debug_post_arith_addf2" of "arith.addf" results(%[[SUM]])
// CHECK: "debug_pre_linalg_exp4" of "linalg.exp" operands(%arg0, %{{.*}}) : memref<
// CHECK: linalg.exp ins(%arg0 {{.*}} outs(%[[OUT:[a-z_0-9]*]]
// CHECK: "debug_post_linalg_exp4" of "linalg.exp" results(%[[OUT]]) : memref<4xf32>
func.func @main(%x: tensor<4xf32>, %s: f32) -> tensor<4xf32> {
  %0 = call @callee(%x, %s) : (tensor<4xf32>, f32) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
