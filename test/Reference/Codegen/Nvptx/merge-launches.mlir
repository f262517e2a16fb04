// Launches that do not depend on each other become one.

// RUN: sonde-opt %s --trace-gpu-map-to-threads --trace-gpu-merge-launches | FileCheck %s
// CHECK: gpu.launch_func
// CHECK-NOT: gpu.launch
// CHECK: gpu.module @sonde_kernels
// CHECK-DAG: arith.negf
// CHECK-DAG: math.absf

#id = affine_map<(i) -> (i)>
func.func @f() {
  %x = memref.alloc() : memref<8xf32, 1>
  %y = memref.alloc() : memref<8xf32, 1>
  %z = memref.alloc() : memref<8xf32, 1>
  linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%x : memref<8xf32, 1>) outs(%y : memref<8xf32, 1>) {
  ^bb0(%in: f32, %out: f32):
    %new = arith.negf %in : f32
    linalg.yield %new : f32
  }
  linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%x : memref<8xf32, 1>) outs(%z : memref<8xf32, 1>) {
  ^bb0(%in: f32, %out: f32):
    %new = math.absf %in : f32
    linalg.yield %new : f32
  }
  return
}
