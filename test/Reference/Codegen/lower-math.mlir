// An f32 function becomes a polynomial, and an f64 one a call of libm.

// RUN: sonde-opt %s --trace-lower-math | FileCheck %s
// CHECK-NOT: math.exp
// CHECK: math.fma
// CHECK: call @erf(%arg1)

func.func @f(%x: f32, %y: f64) -> (f32, f64) {
  %0 = math.exp %x : f32
  %1 = math.erf %y : f64
  return %0, %1 : f32, f64
}
