// A tensor becomes a buffer, which is freed after its last use.

// RUN: sonde-opt %s --trace-bufferize | FileCheck %s
// CHECK: @f(%arg0: memref<8xf32>
// CHECK: %[[BUFFER:.*]] = memref.alloc()
// CHECK: memref.load %[[BUFFER]]
// CHECK-NEXT: memref.dealloc %[[BUFFER]]
// CHECK-NEXT: arith.negf

#id = affine_map<(i) -> (i)>
func.func @f(%x: tensor<8xf32>, %i: index) -> f32 {
  %empty = tensor.empty() : tensor<8xf32>
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%x : tensor<8xf32>) outs(%empty : tensor<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %new = math.exp %in : f32
    linalg.yield %new : f32
  } -> tensor<8xf32>
  %1 = tensor.extract %0[%i] : tensor<8xf32>
  %2 = arith.negf %1 : f32
  return %2 : f32
}
