#id = affine_map<(i) -> (i)>
func.func @f(%x: memref<8xf32, 1>, %y: memref<8xf32, 1>, %z: memref<8xf32, 1>, %host: memref<8xf32>) {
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
  memref.copy %z, %host : memref<8xf32, 1> to memref<8xf32>
  return
}
