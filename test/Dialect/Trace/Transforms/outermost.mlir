// A nest that is probed from outside can still be made parallel.
// RUN: %opt %s -p 'builtin.module(trace-insert-debug{outermost=all},func.func(affine-parallelize))' | FileCheck %s
// CHECK: trace.debug pre "debug_pre_affine_for1" of "affine.for" operands(%arg0, %arg1)
// CHECK-NEXT: affine.parallel
// CHECK-NEXT: affine.parallel
// CHECK-NOT: trace.debug
// CHECK: trace.debug post "debug_post_affine_for1" of "affine.for" operands(%arg0, %arg1)

// `sonde run` starts from there, and looks inside once a NaN leaves.
// RUN: sonde run %s --input 4 --input 0 --probe nan,stats -o %t > /dev/null
// RUN: sonde report %t | FileCheck %s --check-prefix=OUTSIDE
// OUTSIDE: No NaN
// OUTSIDE: 2.000e+00 2.000e+00 debug_post_affine_for1
// RUN: %exits 1 sonde run %s --input=-4 --input 0 --probe nan -o %t | FileCheck %s --check-prefix=INSIDE
// INSIDE-COUNT-1: 77
// INSIDE-NEXT: First NaN: made by 'math.sqrt'
func.func @main(%x: memref<32x32xf32>, %roots: memref<32x32xf32>) {
  affine.for %i = 0 to 32 {
    affine.for %j = 0 to 32 {
      %0 = affine.load %x[%i, %j] : memref<32x32xf32>
      %1 = math.sqrt %0 : f32
      affine.store %1, %roots[%i, %j] : memref<32x32xf32>
    }
  }
  %mark = arith.constant 77 : i32
  vector.print %mark : i32
  return
}
