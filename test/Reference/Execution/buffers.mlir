// Bufferization keeps the value of every tensor.

// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{entry} = sonde run %s -o out --entry

// RUN: %{entry} diagonal --input 7 && %show out | FileCheck %s --check-prefix=DIAGONAL
// DIAGONAL: result_0: f32 {{\[}}[1.0, 7.0], [7.0, 1.0]]
func.func @diagonal(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %one = arith.constant 1.0 : f32
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      outs(%x : tensor<2x2xf32>) {
  ^bb0(%old: f32):
    linalg.yield %one : f32
  } -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// A program that frees its own memrefs may still write a constant that a call gives.
// RUN: %{entry} written_constant --input 1 && %show out | FileCheck %s --check-prefix=CONSTANT
// CONSTANT: result_0: f32 [1.0, 9.0]
// CONSTANT: result_1: f32 [1.0, 2.0]
func.func private @table() -> tensor<2xf32> {
  %0 = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  return %0 : tensor<2xf32>
}
func.func private @allocate() -> memref<f32> {
  %0 = memref.alloc() : memref<f32>
  return %0 : memref<f32>
}
func.func @written_constant(%i: index) -> (tensor<2xf32>, tensor<2xf32>) {
  %nine = arith.constant 9.0 : f32
  %cell = call @allocate() : () -> memref<f32>
  %table = call @table() : () -> tensor<2xf32>
  %changed = tensor.insert %nine into %table[%i] : tensor<2xf32>
  %again = call @table() : () -> tensor<2xf32>
  %tensor = bufferization.to_tensor %cell restrict : memref<f32> to tensor<f32>
  %old = tensor.extract %tensor[] : tensor<f32>
  memref.store %old, %cell[] : memref<f32>
  return %changed, %again : tensor<2xf32>, tensor<2xf32>
}

// RUN: %{entry} split --input 1 --input 2 --input 3 | FileCheck %s --check-prefix=SPLIT
// SPLIT: result_0: f32[2, 3]
func.func @split(%x: f32, %rows: index, %columns: index) -> tensor<?x?xf32> {
  %count = arith.muli %rows, %columns : index
  %flat = tensor.splat %x[%count] : tensor<?xf32>
  %0 = tensor.expand_shape %flat [[0, 1]] output_shape [%rows, %columns]
      : tensor<?xf32> into tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// RUN: %{entry} external --input 3 2>&1 | FileCheck %s --check-prefix=EXTERNAL --implicit-check-not=warning
// EXTERNAL: [3,  3]
func.func private @printMemrefF32(tensor<*xf32>)
func.func @external(%x: tensor<2xf32>) {
  %0 = tensor.cast %x : tensor<2xf32> to tensor<*xf32>
  call @printMemrefF32(%0) : (tensor<*xf32>) -> ()
  return
}

// Two results may be one tensor, which is freed once.
// RUN: %{entry} one_tensor_twice --input 1 --input 3 && %show out | FileCheck %s --check-prefix=TWICE
// TWICE: result_0: f32 [15.0, 15.0]
func.func @one_tensor_twice(%flag: i1, %x: tensor<2xf32>) -> tensor<2xf32> {
  %0:2 = scf.if %flag -> (tensor<2xf32>, tensor<2xf32>) {
    %sum = arith.addf %x, %x : tensor<2xf32>
    scf.yield %sum, %sum : tensor<2xf32>, tensor<2xf32>
  } else {
    %square = arith.mulf %x, %x : tensor<2xf32>
    %zero = arith.subf %x, %x : tensor<2xf32>
    scf.yield %square, %zero : tensor<2xf32>, tensor<2xf32>
  }
  %1 = arith.addf %0#0, %0#1 : tensor<2xf32>
  %2 = arith.addf %1, %x : tensor<2xf32>
  return %2 : tensor<2xf32>
}

// A tensor's buffer that is stored in memory outlives the tensor.
// RUN: %{entry} stored_buffer --input 3 && %show out | FileCheck %s --check-prefix=STORED
// STORED: result_0: f32 6.0
func.func private @read_first(%slot: memref<memref<4xf32>>) -> f32 {
  %c0 = arith.constant 0 : index
  %buffer = memref.load %slot[] : memref<memref<4xf32>>
  %0 = memref.load %buffer[%c0] : memref<4xf32>
  return %0 : f32
}
func.func @stored_buffer(%x: tensor<4xf32>) -> f32 {
  %sum = arith.addf %x, %x : tensor<4xf32>
  %buffer = bufferization.to_buffer %sum read_only : tensor<4xf32> to memref<4xf32>
  %slot = memref.alloca() : memref<memref<4xf32>>
  memref.store %buffer, %slot[] : memref<memref<4xf32>>
  %0 = func.call @read_first(%slot) : (memref<memref<4xf32>>) -> f32
  return %0 : f32
}
