!matrix = tensor<64x64xf32>
func.func @square(%x: !matrix) {
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0.0> : !matrix
  %0 = linalg.matmul ins(%x, %x : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %1 = tensor.extract %0[%c0, %c0] : !matrix
  vector.print %1 : f32
  return
}
