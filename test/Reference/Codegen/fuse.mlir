// An elementwise op joins its only reader.

// RUN: sonde-opt %s --trace-fuse | FileCheck %s
// CHECK: %[[EXP:.*]] = math.exp
// CHECK-NEXT: arith.negf %[[EXP]]
// CHECK-NOT: linalg.generic

#id = affine_map<(i) -> (i)>
func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<8xf32>
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%x : tensor<8xf32>) outs(%empty : tensor<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %new = math.exp %in : f32
    linalg.yield %new : f32
  } -> tensor<8xf32>
  %1 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%0 : tensor<8xf32>) outs(%empty : tensor<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %new = arith.negf %in : f32
    linalg.yield %new : f32
  } -> tensor<8xf32>
  return %1 : tensor<8xf32>
}
