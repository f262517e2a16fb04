// An index that may be out of range is tested first.

// RUN: sonde-opt %s --trace-insert-checks | FileCheck %s
// CHECK: %[[VALID:.*]] = arith.cmpi ult, %arg1, %c8
// CHECK: scf.if %[[VALID]]
// CHECK: llvm.call @sonde_fail_v1
// CHECK: memref.load

func.func @f(%x: memref<8xf32>, %i: index) -> f32 {
  %0 = memref.load %x[%i] : memref<8xf32>
  return %0 : f32
}
