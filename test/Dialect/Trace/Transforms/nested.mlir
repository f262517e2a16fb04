// Each pass runs on single functions too, in parallel.
// RUN: %opt %s --verify-diagnostics -p \
// RUN:   'builtin.module(any(trace-annotate-unpack,trace-reduce-host-sync,trace-check-host-sync{level=1 notes=false},trace-insert-debug{pre=false ops=tensor.*}))' \
// RUN:   | FileCheck %s
// RUN: %opt %s -p 'builtin.module(func.func(trace-insert-debug,trace-strip-debug))' -o %t
// RUN: %opt %s | diff - %t

// Its callers are out of sight, so its argument is taken to be on the device.
// CHECK: "debug_post_inner_tensor_extract1"
func.func private @inner(%x: tensor<f32>) -> f32 {
  // expected-warning @+1 {{host sync (scalar-read)}}
  %0 = tensor.extract %x[] : tensor<f32>
  return %0 : f32
}

// CHECK: "debug_post_other_tensor_extract1"
ml_program.func @other(%x: tensor<f32>) -> f32 {
  // expected-warning @+1 {{host sync (scalar-read)}}
  %0 = tensor.extract %x[] : tensor<f32>
  ml_program.return %0 : f32
}

func.func @no_match(%x: tensor<f32>) -> f32 {
  %0 = call @inner(%x) : (tensor<f32>) -> f32
  return %0 : f32
}
