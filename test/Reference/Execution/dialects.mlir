// Programs in upstream dialects give the same with and without probes.

// DEFINE: %{entry} = tosa
// DEFINE: %{inputs} = --input 2
// DEFINE: %{run} = sonde run --entry %{entry} %{inputs} -o %t
// DEFINE: %{check} = %{run} %s && %show %t | FileCheck %s --check-prefix=%{entry} \
// DEFINE:   && sonde-opt %s --trace-insert-debug | %{run} - \
// DEFINE:   && %show %t | FileCheck %s --check-prefix=%{entry}
// RUN: rm -rf %t && %{check}
// tosa: result_0: f32 {{\[\[\[}}8.0], [0.0]]]
// tosa-NEXT: result_1: f32 {{\[\[\[}}-3.0, -4.0]]]
func.func @tosa(%x: tensor<1x2x2xf32>) -> (tensor<1x2x1xf32>, tensor<1x1x2xf32>) {
  %w = "tosa.const"() {values = dense<[[[1.0, 1.0], [-3.0, -4.0]]]> : tensor<1x2x2xf32>} : () -> tensor<1x2x2xf32>
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %rows = "tosa.const"() {values = dense<1> : tensor<1x1xi32>} : () -> tensor<1x1xi32>
  %0 = tosa.matmul %w, %x, %zero, %zero : (tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
  %1 = tosa.clamp %0 {min_val = 0.0 : f32, max_val = 9.0 : f32} : (tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  %2 = tosa.reduce_sum %1 {axis = 2 : i32} : (tensor<1x2x2xf32>) -> tensor<1x2x1xf32>
  %3 = tosa.gather %w, %rows : (tensor<1x2x2xf32>, tensor<1x1xi32>) -> tensor<1x1x2xf32>
  return %2, %3 : tensor<1x2x1xf32>, tensor<1x1x2xf32>
}

// REDEFINE: %{entry} = linalg
// RUN: %{check}
// linalg: result_0: f32 {{\[\[}}0.5, 0.5], [0.5, 0.5]]
// linalg-NEXT: result_1: f32 {{\[\[}}7.0, 10.0, 10.0], [7.0, 10.0, 10.0]]
// linalg-NEXT: result_2: f32 {{\[\[}}2.0, 2.0], [2.0, 2.0]]
func.func @linalg(%x: tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x3xf32>, tensor<2x2xf32>) {
  %seven = arith.constant 7.0 : f32
  %empty = tensor.empty() : tensor<2x2xf32>
  %0 = linalg.matmul ins(%x, %x : tensor<2x2xf32>, tensor<2x2xf32>) outs(%x : tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = linalg.softmax dimension(1) ins(%0 : tensor<2x2xf32>) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = tensor.pad %0 low[0, 1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %seven : f32
  } : tensor<2x2xf32> to tensor<2x3xf32>
  return %1, %2, %x : tensor<2x2xf32>, tensor<2x3xf32>, tensor<2x2xf32>
}

// REDEFINE: %{entry} = loops
// REDEFINE: %{inputs} = --input 1.5 --input 3
// RUN: %{check}
// loops: result_0: f64 [24.0, 12.0]
// loops-NEXT: result_1: index 3
func.func private @twice(%x: tensor<2xf64>) -> tensor<2xf64> {
  %0 = arith.addf %x, %x : tensor<2xf64>
  return %0 : tensor<2xf64>
}
func.func @loops(%x: tensor<2xf64>, %n: index) -> (tensor<2xf64>, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%y = %x) -> tensor<2xf64> {
    %z = func.call @twice(%y) : (tensor<2xf64>) -> tensor<2xf64>
    %isFirst = arith.cmpi eq, %i, %c0 : index
    %next = scf.if %isFirst -> tensor<2xf64> {
      %e = tensor.extract %z[%c0] : tensor<2xf64>
      %d = arith.addf %e, %e : f64
      %u = tensor.insert %d into %z[%c0] : tensor<2xf64>
      scf.yield %u : tensor<2xf64>
    } else {
      scf.yield %z : tensor<2xf64>
    }
    scf.yield %next : tensor<2xf64>
  }
  return %0, %n : tensor<2xf64>, index
}

// REDEFINE: %{entry} = branches
// RUN: %{check}
// branches: result_0: f32 [25.6289]
func.func @branches(%x: tensor<1xf32>, %n: i32) -> tensor<1xf32> {
  %one = arith.constant 1 : i32
  cf.br ^body(%x, %n : tensor<1xf32>, i32)
^body(%y: tensor<1xf32>, %left: i32):
  %square = arith.mulf %y, %y : tensor<1xf32>
  %next = arith.subi %left, %one : i32
  %more = arith.cmpi sge, %next, %one : i32
  cf.cond_br %more, ^body(%square, %next : tensor<1xf32>, i32), ^end
^end:
  return %square : tensor<1xf32>
}

// Each repeat starts from the inputs, and only a buffer that changed is written.
// REDEFINE: %{entry} = buffers
// REDEFINE: %{inputs} = --input 3 --input 4 --repeat 3
// RUN: %{check}
// buffers: result_0: i32 [3, 3]
// buffers-NEXT: after_{{sum|arg1}}: i32 [7, 7, 7, 7]
// buffers-NOT: after
func.func @buffers(%x: memref<4xi32>, %sum: memref<4xi32>) -> memref<2xi32, strided<[2]>> {
  %copy = memref.alloc() : memref<4xi32>
  memref.copy %sum, %copy : memref<4xi32> to memref<4xi32>
  linalg.add ins(%x, %copy : memref<4xi32>, memref<4xi32>) outs(%sum : memref<4xi32>)
  memref.dealloc %copy : memref<4xi32>
  %view = memref.subview %x[0] [2] [2] : memref<4xi32> to memref<2xi32, strided<[2]>>
  return %view : memref<2xi32, strided<[2]>>
}

// A function may have the name of one in the C library.
// REDEFINE: %{entry} = tanh
// REDEFINE: %{inputs} = --input 0.5 --input 257 --input 3
// RUN: %{check}
// tanh: result_0: f64 0.4621
// tanh-NEXT: result_1: f32 [0.0]
// tanh-NEXT: result_2: i64 27
func.func @tanh(%x: f64, %y: tensor<1xbf16>, %n: i64) -> (f64, tensor<1xf32>, i64) {
  %0 = math.tanh %x : f64
  // In bf16, 256 + 1 is 256, also where the ops are fused.
  %one = arith.constant dense<1.0> : tensor<1xbf16>
  %1 = arith.addf %y, %one : tensor<1xbf16>
  %2 = arith.subf %1, %y : tensor<1xbf16>
  %3 = arith.extf %2 : tensor<1xbf16> to tensor<1xf32>
  %4 = math.ipowi %n, %n : i64
  return %0, %3, %4 : f64, tensor<1xf32>, i64
}

// A tile's size may be known only when the program runs.
// REDEFINE: %{entry} = tiles
// REDEFINE: %{inputs} = --input 2
// RUN: %{check}
// tiles: result_0: f32 {{\[\[}}1.0, 2.0], [3.0, 0.0]]
// tiles-NEXT: result_1: f32 [1.0, 2.0, 3.0]
func.func @tiles(%size: index) -> (tensor<?x?xf32>, tensor<3xf32>) {
  %x = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %zero = arith.constant 0.0 : f32
  %c3 = arith.constant 3 : index
  %count = arith.ceildivui %c3, %size : index
  %room = tensor.empty(%count, %size) : tensor<?x?xf32>
  %0 = linalg.pack %x padding_value(%zero : f32) inner_dims_pos = [0] inner_tiles = [%size]
    into %room : tensor<3xf32> -> tensor<?x?xf32>
  %flat = tensor.empty() : tensor<3xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [%size]
    into %flat : tensor<?x?xf32> -> tensor<3xf32>
  return %0, %1 : tensor<?x?xf32>, tensor<3xf32>
}
