// A product with a probe in its body is left with none, and a copy gets it.

// RUN: sonde-opt %s --trace-separate-products | FileCheck %s
// CHECK: linalg.generic
// CHECK: call @sonde_probe_1
// CHECK: %[[PLAIN:.*]] = linalg.generic
// CHECK-NOT: call
// CHECK: return %[[PLAIN]]

!matrix = tensor<4x4xf32>
func.func private @sonde_probe_1(f32)
func.func @f(%x: !matrix, %start: !matrix) -> !matrix {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %x : !matrix, !matrix) outs(%start : !matrix) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    func.call @sonde_probe_1(%product) : (f32) -> ()
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> !matrix
  return %0 : !matrix
}
