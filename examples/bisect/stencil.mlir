// Each cell gets what its upper right neighbour holds, and is then scaled.
func.func @main(%grid: memref<9x8xf32>, %scale: f32) {
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 7 {
      %above = affine.load %grid[%i - 1, %j + 1] : memref<9x8xf32>
      %here = affine.load %grid[%i, %j] : memref<9x8xf32>
      %sum = arith.addf %above, %here : f32
      %scaled = arith.mulf %sum, %scale : f32
      affine.store %scaled, %grid[%i, %j] : memref<9x8xf32>
    }
  }
  return
}
