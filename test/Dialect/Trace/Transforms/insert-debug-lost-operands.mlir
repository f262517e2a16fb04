// A post probe leaves out an operand that the op may have destroyed.
// RUN: %opt %s -p 'builtin.module(trace-insert-debug)' | FileCheck %s

func.func private @release(%buffer: memref<4xf32>) {
  memref.dealloc %buffer : memref<4xf32>
  return
}

// CHECK-LABEL: func @freed
// CHECK-SAME: (%[[A:[^:]*]]: {{.*}}, %[[B:[^:]*]]: {{.*}}, %[[C:[^:]*]]: {{.*}})
func.func @freed(%a: memref<4xf32>, %b: memref<4xf32>, %c: memref<4xf32>) {
  // CHECK: memref.dealloc %[[A]]
  // CHECK-NOT: %[[A]]
  memref.dealloc %a : memref<4xf32>
  // CHECK: call @release(%[[B]])
  // CHECK-NOT: %[[B]]
  func.call @release(%b) : (memref<4xf32>) -> ()
  // CHECK: memref.realloc %[[C]]
  // CHECK-NOT: %[[C]]
  %0 = memref.realloc %c : memref<4xf32> to memref<8xf32>
  // CHECK: return
  return
}

// CHECK-LABEL: func @overwritten
// CHECK-SAME: (%[[OLD:[^:]*]]: tensor<*xf32>, %[[NEW:[^:]*]]: tensor<*xf32>)
func.func @overwritten(%old: tensor<*xf32>, %new: tensor<*xf32>) -> tensor<*xf32> {
  // CHECK: materialize_in_destination %[[NEW]] in %[[OLD]]
  // CHECK-NOT: %[[OLD]]
  // CHECK: return
  %0 = bufferization.materialize_in_destination %new in %old
    : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
