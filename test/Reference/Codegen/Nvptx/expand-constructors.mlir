// A tensor that would be built on the host is built by linalg.

// RUN: sonde-opt %s --trace-gpu-expand-constructors | FileCheck %s
// CHECK: linalg.fill ins(%arg0 : f32)

func.func @f(%x: f32) -> tensor<8xf32> {
  %0 = tensor.splat %x : tensor<8xf32>
  return %0 : tensor<8xf32>
}
