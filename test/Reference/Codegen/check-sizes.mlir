// Dynamic sizes that an op takes to be equal are compared.

// RUN: sonde-opt %s --trace-check-sizes | FileCheck %s
// CHECK: %[[SAME:.*]] = arith.cmpi eq, %dim, %dim
// CHECK: scf.if %[[SAME]]
// CHECK: llvm.call @sonde_fail_v1
// CHECK: linalg.generic

#id = affine_map<(i) -> (i)>
func.func @f(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%x : tensor<?xf32>) outs(%y : tensor<?xf32>) {
  ^bb0(%in: f32, %out: f32):
    %new = arith.negf %in : f32
    linalg.yield %new : f32
  } -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
