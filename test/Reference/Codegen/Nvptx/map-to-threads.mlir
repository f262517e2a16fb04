// A linalg op on the device becomes a launch.

// RUN: sonde-opt %s --trace-gpu-map-to-threads | FileCheck %s
// CHECK: gpu.launch
// CHECK: memref.load %arg0
// CHECK-NEXT: arith.negf
// CHECK: memref.store {{.*}}, %arg1
// CHECK: gpu.terminator

#id = affine_map<(i) -> (i)>
func.func @f(%x: memref<8xf32, 1>, %y: memref<8xf32, 1>) {
  linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%x : memref<8xf32, 1>) outs(%y : memref<8xf32, 1>) {
  ^bb0(%in: f32, %out: f32):
    %new = arith.negf %in : f32
    linalg.yield %new : f32
  }
  return
}
