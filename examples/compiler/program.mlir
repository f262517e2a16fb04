func.func @square(%x: f32) -> f32 {
  %tensor = npu.broadcast %x : tensor<4xf32>
  %squares = arith.mulf %tensor, %tensor : tensor<4xf32>
  %first = npu.fetch %squares : tensor<4xf32>
  %packed = npu.pack %squares : tensor<4xf32> to !npu.packed<4>
  return %first : f32
}
