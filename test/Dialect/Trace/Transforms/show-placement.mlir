// RUN: %opt %s -p 'builtin.module(trace-check-host-sync{show-placement})' | %opt | FileCheck %s

// CHECK: %arg0: tensor<f32> {trace.inferred_placement = "device"}
// CHECK-SAME: %arg1: tensor<f32> {trace.inferred_placement = "host", trace.placement = "host"}
func.func @f(%x: tensor<f32>, %y: tensor<f32> {trace.placement = "host"}) {
  // CHECK: arith.addf %arg0, %arg1 {trace.inferred_placement = ["device"]}
  %0 = arith.addf %x, %y : tensor<f32>
  // CHECK: arith.mulf %arg1, %arg1 {trace.inferred_placement = ["host"]}
  %1 = arith.mulf %y, %y : tensor<f32>
  // CHECK: tensor.extract {{.*}} {trace.inferred_placement = ["host"]}
  %2 = tensor.extract %0[] : tensor<f32>
  return
}
