// A packed function takes its arguments and results through two pointers.

// RUN: sonde-opt %s --trace-pack-signatures | FileCheck %s
// CHECK: @f(%arg0: !llvm.ptr, %arg1: !llvm.ptr) attributes
// CHECK: llvm.load
// CHECK: llvm.store
// CHECK-NEXT: return

func.func @f(%x: memref<8xf32>) -> memref<8xf32> attributes {sonde.packed} {
  return %x : memref<8xf32>
}
