// A probe that calls the runtime with device data is a host sync.

// RUN: %opt %s -p 'builtin.module(trace-lower-debug, trace-check-host-sync{level=1})' 2> %t \
// RUN:   | FileCheck %s
// RUN: FileCheck %s --check-prefix=SYNC --implicit-check-not=warning < %t

// SYNC: warning: probe 'buffer' passes no data for value #0

func.func @tensor(%x: tensor<4xf32>, %n: index) {
  // SYNC: calls-on-device.mlir:[[@LINE+2]]:{{.*}} warning: {{.*}}callback
  // SYNC: to=results
  trace.debug pre "tensor" of "a.b" operands(%x) : tensor<4xf32>
  trace.debug pre "number" of "a.b" operands(%n) : index
  return
}

// The runtime gets a copy, which is made after the work that the token stands for.
// CHECK-LABEL: func.func @buffer
// CHECK: %[[DEVICE:.*]], %[[READY:.*]] = gpu.alloc
// CHECK: %[[HOST:.*]] = memref.alloc() : memref<4xf32>
// CHECK: %[[START:.*]] = gpu.wait async [%[[READY]]]
// CHECK: %[[END:.*]] = gpu.memcpy async [%[[START]]] %[[HOST]], %[[DEVICE]]
// CHECK: gpu.wait [%[[END]]]
// CHECK: call @sonde_probe_{{[0-9]+}}(%{{[0-9]+}}, %[[HOST]])
// CHECK: memref.dealloc %[[HOST]]
func.func @buffer() {
  %x, %ready = gpu.alloc async [] () : memref<4xf32>
  // SYNC: calls-on-device.mlir:[[@LINE+1]]:{{.*}} warning: {{.*}}wait
  trace.debug pre "buffer" of "a.b" operands(%ready, %x) : !gpu.async.token, memref<4xf32>
  return
}
