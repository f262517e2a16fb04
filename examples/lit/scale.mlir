// RUN: sonde bisect %s --random-inputs -o %t --pipeline 'canonicalize,convert-elementwise-to-linalg,linalg-fuse-elementwise-ops'
// RUN: sonde check %s --level 2

func.func @scale(%x: tensor<8xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %0 = arith.mulf %x, %y : tensor<8xf32>
  %1 = arith.subf %0, %x : tensor<8xf32>
  return %1 : tensor<8xf32>
}
