// RUN: %opt %s -p 'builtin.module(trace-check-host-sync{level=1 notes=false})' \
// RUN:   --split-input-file --verify-diagnostics -o /dev/null

// An address is followed through integers, in both directions.
!m = memref<8xf32>
func.func private @peek(%address: i64) -> f32 {
  %four = arith.constant 4 : i64
  %next = arith.addi %address, %four : i64
  %p = llvm.inttoptr %next : i64 to !llvm.ptr
  // expected-warning @+1 {{host sync (scalar-read)}}
  %v = llvm.load %p : !llvm.ptr -> f32
  return %v : f32
}
func.func @reads(%host: !m) {
  %m = gpu.alloc () : !m
  %index = memref.extract_aligned_pointer_as_index %m : !m -> index
  %address = arith.index_cast %index : index to i64
  %0 = call @peek(%address) : (i64) -> f32
  %sized = memref.alloc(%index) : memref<?xf32>
  %1 = memref.load %sized[%index] : memref<?xf32>
  %other = memref.extract_aligned_pointer_as_index %host : !m -> index
  %number = arith.index_cast %other : index to i64
  %p = llvm.inttoptr %number : i64 to !llvm.ptr
  %2 = llvm.load %p : !llvm.ptr -> f32
  return
}
func.func @writes(%i: index, %x: f32) {
  %m = memref.alloc() : !m
  %index = memref.extract_aligned_pointer_as_index %m : !m -> index
  %address = arith.index_cast %index : index to i64
  %p = llvm.inttoptr %address : i64 to !llvm.ptr
  gpu.launch blocks(%a, %b, %c) in (%d = %i, %e = %i, %f = %i) threads(%g, %h, %j) in (%k = %i, %l = %i, %n = %i) {
    llvm.store %x, %p : f32, !llvm.ptr
    gpu.terminator
  }
  // expected-warning @+1 {{host sync (scalar-read)}}
  %0 = memref.load %m[%i] : !m
  return
}
func.func @copies(%host: !llvm.ptr, %device: !llvm.ptr<1>, %n: i64) {
  // expected-warning @+1 {{host sync (d2h-copy)}}
  "llvm.intr.memcpy"(%host, %device, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr<1>, i64) -> ()
  return
}

// -----

func.func @keeps(%box: memref<i64>, %device: !llvm.ptr<1>) {
  %address = llvm.ptrtoint %device : !llvm.ptr<1> to i64
  // expected-warning @+1 {{'memref.store' in 'keeps' was not judged, as it keeps a device's address}}
  memref.store %address, %box[] : memref<i64>
  %again = memref.load %box[] : memref<i64>
  %p = llvm.inttoptr %again : i64 to !llvm.ptr
  %0 = llvm.load %p : !llvm.ptr -> f32
  return
}

// -----

// A table of addresses for a kernel is no doubt.
func.func @table(%box: memref<i64>, %device: !llvm.ptr<1>) {
  %address = llvm.ptrtoint %device : !llvm.ptr<1> to i64
  memref.store %address, %box[] : memref<i64>
  return
}

// -----

!m = memref<8xf32>
func.func private @fill(%m: !m) {
  %i = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  gpu.launch blocks(%a, %b, %c) in (%d = %i, %e = %i, %f = %i) threads(%g, %h, %j) in (%k = %i, %l = %i, %n = %i) {
    memref.store %x, %m[%g] : !m
    gpu.terminator
  }
  return
}
func.func @constant_callee(%i: index) {
  %m = memref.alloc() : !m
  %fill = constant @fill : (!m) -> ()
  call_indirect %fill(%m) : (!m) -> ()
  // expected-warning @+1 {{host sync (scalar-read)}}
  %0 = memref.load %m[%i] : !m
  return
}
func.func @unknown_callee(%any: (!m) -> (), %log: (index) -> (), %i: index) {
  %m = memref.alloc() : !m
  // expected-warning @+1 {{'func.call_indirect' in 'unknown_callee' was not judged}}
  call_indirect %any(%m) : (!m) -> ()
  call_indirect %log(%i) : (index) -> ()
  return
}

// -----

func.func @on_host(%any: (memref<f32>) -> (), %m: memref<f32>) {
  call_indirect %any(%m) : (memref<f32>) -> ()
  return
}
func.func @on_device(%any: (tensor<f32>) -> (), %x: tensor<f32>) {
  // expected-warning @+1 {{'func.call_indirect' in 'on_device' was not judged}}
  call_indirect %any(%x) : (tensor<f32>) -> ()
  // expected-warning @+1 {{'show' is given a value on the device}}
  emitc.call_opaque "show"(%x) : (tensor<f32>) -> ()
  return
}

// -----

// A kernel may use the host's memory too.
!m = memref<8xf32>
func.func @arguments(%open: !m, %host: !m {trace.placement = "host"}, %device: !m {trace.placement = "device"}, %i: index) {
  %m = gpu.alloc () : !m
  gpu.launch blocks(%a, %b, %c) in (%d = %i, %e = %i, %f = %i) threads(%g, %h, %j) in (%k = %i, %l = %i, %n = %i) {
    %x = memref.load %open[%g] : !m
    memref.store %x, %host[%g] : !m
    memref.store %x, %device[%g] : !m
    gpu.terminator
  }
  // expected-warning @+1 {{'gpu.memcpy' in 'arguments' was not judged}}
  gpu.memcpy %open, %m : !m, !m
  // expected-warning @+1 {{host sync (d2h-copy)}}
  gpu.memcpy %host, %m : !m, !m
  gpu.memcpy %device, %m : !m, !m
  %token = gpu.memcpy async %open, %m : !m, !m
  return
}

// -----

// A cast of a tensor to a number stands for a read, and one to a buffer for none.
func.func @half_converted(%x: tensor<f32>) -> (f32, memref<f32>) {
  // expected-warning @+1 {{host sync (scalar-read)}}
  %number = builtin.unrealized_conversion_cast %x : tensor<f32> to f32
  %buffer = builtin.unrealized_conversion_cast %x : tensor<f32> to memref<f32>
  return %number, %buffer : f32, memref<f32>
}
