// An argument is uploaded, and a result downloaded.

// RUN: sonde-opt %s --trace-gpu-mark-transfers | FileCheck %s
// CHECK: alloc_tensor() copy(%arg0) {memory_space = 1
// CHECK: %[[RESULT:.*]] = linalg.generic
// CHECK: alloc_tensor() copy(%[[RESULT]]) {memory_space = 0

#id = affine_map<(i) -> (i)>
func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<8xf32>
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%x : tensor<8xf32>) outs(%empty : tensor<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %new = arith.negf %in : f32
    linalg.yield %new : f32
  } -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
