// A NaN that does not come again when `sonde run` looks inside a nest is no pass.
// RUN: %exits 2 sonde run %s --input 0 --probe nan -o %t 2>&1 | FileCheck %s
// CHECK: error: a NaN left the program, but not when it ran again
// RUN: %exits 1 sonde run %s --input 0 --probe nan -o %t --select '*' | grep "made by 'math.sqrt'"

// It returns the mask that was set before, so only its first call gives another.
func.func private @umask(i32) -> i32

func.func @main(%roots: memref<32x32xf32>) {
  %mask = arith.constant 1 : i32
  %before = func.call @umask(%mask) : (i32) -> i32
  %again = arith.cmpi eq, %before, %mask : i32
  %one = arith.constant 1.0 : f32
  %negative = arith.constant -1.0 : f32
  %x = arith.select %again, %one, %negative : f32
  affine.for %i = 0 to 32 {
    affine.for %j = 0 to 32 {
      %root = math.sqrt %x : f32
      affine.store %root, %roots[%i, %j] : memref<32x32xf32>
    }
  }
  return
}
