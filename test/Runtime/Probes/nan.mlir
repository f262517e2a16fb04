// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{finds} = %exits 1 sonde run %s --probe nan -o out --entry

// The value doubles its exponent until it overflows, and then cancels itself.
// RUN: %{finds} loop --input 100 | FileCheck %s --check-prefix=LOOP
// RUN: %exits 1 sonde run out/nan/reproducer.mlir --input out/nan --probe nan -o replay \
// RUN:   | FileCheck %s --check-prefix=REPLAY
// REPLAY: First NaN: made by 'arith.subf'
func.func @loop(%x: tensor<3xf32>) -> tensor<3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 9 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %sum = %x) -> (tensor<3xf32>, tensor<3xf32>) {
    %square = arith.mulf %a, %a : tensor<3xf32>
    %copy = arith.negf %square : tensor<3xf32>
    // LOOP: First NaN: made by 'arith.subf' at {{.*}}nan.mlir:[[#@LINE+3]]
    // LOOP: 3 of 3 elements are NaN, the first at [0]; hit 5 of
    // LOOP: Cause: an infinity made by 'arith.mulf' at {{.*}}nan.mlir:[[#@LINE-4]]
    %zero = arith.subf %copy, %copy : tensor<3xf32>
    %next = arith.addf %sum, %zero : tensor<3xf32>
    scf.yield %square, %next : tensor<3xf32>, tensor<3xf32>
  }
  return %r#1 : tensor<3xf32>
}

// RUN: %{finds} arrives --input 1 --input nan | FileCheck %s --check-prefix=INPUT
// RUN: %exits 1 sonde report out --format json | %pick first_nan.origin first_nan.value \
// RUN:   | FileCheck %s --check-prefix=ORIGIN
// INPUT: First NaN: in the input 'y', read by 'arith.addf'
// ORIGIN: origin: "input"
// ORIGIN: value: "y"
func.func @arrives(%x: tensor<2xbf16>, %y: tensor<2xbf16>) -> tensor<2xbf16> {
  %0 = arith.mulf %x, %x : tensor<2xbf16>
  %1 = arith.addf %0, %y : tensor<2xbf16>
  return %1 : tensor<2xbf16>
}

// An infinity elsewhere in the operand is not the cause of 0 / 0.
// RUN: %{finds} unrelated | FileCheck %s --check-prefix=UNRELATED --implicit-check-not=Cause
// UNRELATED: First NaN: made by 'arith.divf'
// UNRELATED: 1 of 2 elements is NaN, the first at [1]
func.func @unrelated() -> tensor<2xf64> {
  %big = arith.constant dense<[1.0e300, 0.0]> : tensor<2xf64>
  %0 = arith.mulf %big, %big : tensor<2xf64>
  %1 = arith.divf %0, %big : tensor<2xf64>
  return %1 : tensor<2xf64>
}

// RUN: %{finds} buffers --input=-1 --input nan | FileCheck %s --check-prefix=BUFFERS
// BUFFERS: First NaN: made by 'linalg.sqrt'
func.func @buffers(%x: memref<4xf16>, %overwritten: memref<4xf16>) {
  linalg.sqrt ins(%x : memref<4xf16>) outs(%overwritten : memref<4xf16>)
  return
}

// The cause is followed through a call.
// RUN: %{finds} calls --input 0 | FileCheck %s --check-prefix=CALLS
// CALLS: First NaN: made by 'arith.mulf'
// CALLS: Cause: an infinity made by 'math.log'
func.func private @logarithm(%x: f32) -> f32 {
  %0 = math.log %x : f32
  return %0 : f32
}
func.func @calls(%p: f32) -> f32 {
  %0 = call @logarithm(%p) : (f32) -> f32
  %1 = arith.mulf %p, %0 : f32
  return %1 : f32
}
