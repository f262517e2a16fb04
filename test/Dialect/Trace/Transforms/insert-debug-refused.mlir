// RUN: %opt %s -p 'builtin.module(trace-insert-debug{kernels depth=1})' \
// RUN:   --verify-diagnostics | FileCheck %s --implicit-check-not=trace.debug

// expected-warning @+1 {{selector depth matches nothing}}
module {
  // CHECK: trace.debug pre "debug_pre_memref_generic_atomic_rmw1"
  // CHECK: trace.debug post "debug_post_memref_generic_atomic_rmw1"
  func.func @atomic(%m: memref<f32>) {
    // expected-warning @+1 {{cannot probe inside 'memref.generic_atomic_rmw': body of}}
    %0 = memref.generic_atomic_rmw %m[] : memref<f32> {
    ^bb0(%old: f32):
      %new = arith.negf %old : f32
      memref.atomic_yield %new : f32
    }
    return
  }

  // CHECK: trace.debug pre "debug_pre_vector_mask3"
  // CHECK: trace.debug post "debug_post_vector_mask3"
  func.func @mask(%mask: vector<2xi1>, %v: vector<2xi32>) {
    // expected-warning @+1 {{cannot probe inside 'vector.mask'}}
    %0 = vector.mask %mask { vector.reduction <add>, %v : vector<2xi32> into i32 }
        : vector<2xi1> -> i32
    return
  }

  // The body of a named op is not printed, so nothing may go into it.
  // CHECK: trace.debug pre "debug_pre_linalg_exp5"
  // CHECK: trace.debug post "debug_post_linalg_exp5"
  // CHECK: trace.debug pre "debug_pre_scf_forall6"
  // CHECK: trace.debug pre "debug_pre_math_exp7"
  // CHECK: trace.debug post "debug_post_math_exp7"
  // CHECK: trace.debug post "debug_post_scf_forall6"
  func.func @implicit(%x: tensor<2xf32>) {
    %0 = linalg.exp ins(%x : tensor<2xf32>) outs(%x : tensor<2xf32>) -> tensor<2xf32>
    %1 = scf.forall (%i) in (1) shared_outs(%out = %x) -> tensor<2xf32> {
      %2 = math.exp %x : tensor<2xf32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %2 into %out[0] [2] [1] : tensor<2xf32> into tensor<2xf32>
      }
    } {mapping = [#gpu.thread<x>]}
    return
  }
}
