// An op loses the flags that let LLVM change its result.

// RUN: sonde-opt %s --trace-drop-fast-math | FileCheck %s
// CHECK: arith.addf %arg0, %arg0 : f32

func.func @f(%x: f32) -> f32 {
  %0 = arith.addf %x, %x fastmath<fast> : f32
  return %0 : f32
}
