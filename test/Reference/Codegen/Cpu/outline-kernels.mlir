// Equal linalg ops share one loop nest.

// RUN: sonde-opt %s --trace-cpu-outline-kernels | FileCheck %s
// CHECK-COUNT-2: llvm.call @sonde_kernel_1(
// CHECK: llvm.func internal @sonde_kernel_1
// CHECK: scf.for
// CHECK: math.exp
// CHECK-NOT: sonde_kernel_2

#id = affine_map<(i) -> (i)>
func.func @f(%x: memref<8xf32>, %y: memref<8xf32>) {
  linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%x : memref<8xf32>) outs(%y : memref<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %new = math.exp %in : f32
    linalg.yield %new : f32
  }
  linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%y : memref<8xf32>) outs(%x : memref<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %new = math.exp %in : f32
    linalg.yield %new : f32
  }
  return
}
