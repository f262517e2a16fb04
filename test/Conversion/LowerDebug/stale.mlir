// After tiling and fusion, only its probes use the first matmul.
// RUN: %opt %s -p 'builtin.module(trace-insert-debug,transform-interpreter,trace-lower-debug,canonicalize)' \
// RUN:   --verify-diagnostics | FileCheck %s
// CHECK-NOT: = linalg.matmul
// CHECK: scf.for
// CHECK: = linalg.matmul
// CHECK-NOT: = linalg.matmul
!t = tensor<8x8xf32>
func.func @main(%x: !t, %start: !t) -> !t {
  // expected-warning @+2 {{probe 'debug_post_linalg_matmul1' is dropped: it watches a 'linalg.matmul' that the program no longer uses}}
  // expected-note @+1 {{this copy has taken its place}}
  %0 = linalg.matmul ins(%x, %x : !t, !t) outs(%start : !t) -> !t
  %1 = linalg.exp ins(%0 : !t) outs(%start : !t) -> !t
  return %1 : !t
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %exp = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loops:2 = transform.structured.fuse %exp tile_sizes [4, 4]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
