// iree_STAGE.mlir is this program after:
//   iree-compile iree_program.mlir --iree-hal-target-device=local \
//     --iree-hal-local-target-device-backends=vmvx --compile-to=STAGE \
//     --mlir-print-op-generic --mlir-print-debuginfo
func.func @scale(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %square = arith.mulf %x, %x : tensor<4xf32>
  %first = tensor.extract %square[%c0] : tensor<4xf32>
  %positive = arith.cmpf ogt, %first, %zero : f32
  %out = scf.if %positive -> tensor<4xf32> {
    %twice = arith.addf %x, %square : tensor<4xf32>
    scf.yield %twice : tensor<4xf32>
  } else {
    scf.yield %x : tensor<4xf32>
  }
  return %out : tensor<4xf32>
}
