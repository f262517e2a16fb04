// TOSA becomes linalg.

// RUN: sonde-opt %s --trace-lower-aggregates | FileCheck %s
// CHECK: linalg.generic
// CHECK: math.exp
// CHECK-NOT: tosa

func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tosa.exp %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
