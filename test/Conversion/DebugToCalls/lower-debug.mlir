// RUN: %opt %s -p 'builtin.module(trace-lower-debug{to=calls})' --split-input-file --allow-unregistered-dialect \
// RUN:   --verify-diagnostics | FileCheck %s --implicit-check-not=trace.debug

// Probes of the same types share a helper, and the loop holds no allocation.
// CHECK-LABEL: @loop
// CHECK: scf.for
// CHECK-NOT: alloca
// CHECK: bufferization.to_buffer %arg0 read_only : tensor<2xf32> to memref<2xf32, strided<[?], offset: ?>>
// CHECK-NEXT: call @[[HELPER:sonde_probe_[0-9]+]](
// CHECK-NOT: alloca
// CHECK: call @[[HELPER]](
// CHECK: func.func private @[[HELPER]]({{.*}} no_inline
// CHECK: llvm.call @sonde_hit_v1
func.func @loop(%x: tensor<2xf32>, %n: index) {
  scf.for %i = %n to %n step %n {
    trace.debug pre "a" of "a.b" operands(%x, %i) : tensor<2xf32>, index
    trace.debug post "b" of "a.b" results(%x) : tensor<2xf32> operands(%i) : index
  }
  return
}

// -----

// CHECK-LABEL: @no_data
// CHECK: call @sonde_probe_1(%{{[0-9]+}}) : (i64) -> ()
func.func @no_data(%token: !gpu.async.token, %device: memref<2xf32, #gpu.address_space<workgroup>>) {
  // expected-warning @+2 {{probe 'a' passes no data for value #0: the host cannot read this '!gpu.async.token'}}
  // expected-warning @+1 {{passes no data for value #1}}
  trace.debug pre "a" of "a.b" operands(%token, %device)
      : !gpu.async.token, memref<2xf32, #gpu.address_space<workgroup>>
  return
}

// -----

func.func @kernel(%n: index) {
  // expected-note @+1 {{this is not host code}}
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n)
             threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
    // expected-error @+1 {{probe 'a' cannot call the runtime from inside 'gpu.launch'}}
    trace.debug pre "a" of "a.b"
    gpu.terminator
  }
  return
}

// -----

// expected-error @+1 {{probe 'a' cannot call the runtime from outside a function}}
trace.debug pre "a" of "a.b"

// -----

func.func @device_buffer() {
  %0 = gpu.alloc () : memref<2xf32>
  %1 = memref.subview %0[1] [1] [1] : memref<2xf32> to memref<1xf32, strided<[1], offset: 1>>
  // expected-warning @+1 {{passes no data for value #0}}
  trace.debug pre "a" of "a.b" operands(%1) : memref<1xf32, strided<[1], offset: 1>>
  return
}

// -----

func.func private @helper() {
  // expected-error @+1 {{cannot call the runtime from inside 'gpu.launch'}}
  trace.debug pre "a" of "a.b"
  return
}

func.func @calls_from_a_kernel(%n: index) {
  // expected-note @+1 {{this is not host code}}
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n)
             threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
    func.call @helper() : () -> ()
    gpu.terminator
  }
  return
}

// -----

func.func @unregistered() {
  // expected-note @+1 {{a call cannot see out of this op; lower it first}}
  "my.loop"() ({
    // expected-error @+1 {{cannot call the runtime from inside 'my.loop'}}
    trace.debug pre "a" of "a.b"
    "my.yield"() : () -> ()
  }) : () -> ()
  return
}
