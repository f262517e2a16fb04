#loc = loc("entropy.mlir":3:8)
module {
  func.func @reproducer(%arg0: tensor<2xf32> loc("entropy.mlir":3:8), %arg1: tensor<2xf32> loc("entropy.mlir":3:8)) -> tensor<2xf32> {
    %0 = arith.mulf %arg0, %arg1 : tensor<2xf32> loc(#loc)
    return %0 : tensor<2xf32> loc(#loc)
  } loc(#loc)
} loc(#loc)
