// Computes (x + y * y) / x.
func.func @formula(%x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
  %square = arith.mulf %y, %y : tensor<3xf32>
  %sum = arith.addf %x, %square : tensor<3xf32>
  %ratio = arith.divf %sum, %x : tensor<3xf32>
  return %ratio : tensor<3xf32>
}

func.func @main() -> f32 {
  %x = arith.constant dense<[1.0, 2.0, 4.0]> : tensor<3xf32>
  %y = arith.constant dense<[4.0, 5.0, 6.0]> : tensor<3xf32>
  %c2 = arith.constant 2 : index
  %ratio = call @formula(%x, %y) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %last = tensor.extract %ratio[%c2] : tensor<3xf32>
  return %last : f32
}
