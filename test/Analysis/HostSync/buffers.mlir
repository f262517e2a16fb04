// RUN: %opt %s -p 'builtin.module(trace-check-host-sync{level=1 notes=false})' \
// RUN:   --split-input-file --verify-diagnostics -o /dev/null

!m = memref<8xf32>
func.func @registered(%i: index, %x: f32) {
  %m = memref.alloc() : !m
  %shared = gpu.alloc host_shared () : !m
  %table = memref.alloc() : !m
  %any = memref.cast %m : !m to memref<*xf32>
  gpu.host_register %any : memref<*xf32>
  %early = memref.load %m[%i] : !m
  %half = memref.subview %m[4] [4] [1] : !m to memref<4xf32, strided<[1], offset: 4>>
  gpu.launch blocks(%a, %b, %c) in (%d = %i, %e = %i, %f = %i) threads(%g, %h, %j) in (%k = %i, %l = %i, %n = %i) {
    %v = memref.load %table[%g] : !m
    memref.store %v, %half[%g] : memref<4xf32, strided<[1], offset: 4>>
    memref.store %v, %shared[%g] : !m
    gpu.terminator
  }
  // expected-warning @+1 {{host sync (scalar-read)}}
  %0 = memref.load %m[%i] : !m
  // expected-warning @+1 {{host sync (scalar-read)}}
  %1 = memref.load %shared[%i] : !m
  %2 = memref.load %table[%i] : !m
  return
}

// -----

// A callee writes its caller's buffer, and only one of two calls is on the device.
!m = memref<8xf32>
func.func private @exp(%x: !m, %out: !m) {
  linalg.exp ins(%x : !m) outs(%out : !m)
  return
}
func.func @calls(%x: !m, %i: index) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %host = memref.alloc() : !m
  call @exp(%x, %a) : (!m, !m) -> ()
  call @exp(%host, %b) : (!m, !m) -> ()
  // expected-warning @+1 {{host sync (scalar-read)}}
  %0 = memref.load %a[%i] : !m
  %1 = memref.load %b[%i] : !m
  return
}

// -----

!m = memref<8xf32>
memref.global "private" @state : !m
ml_program.global private mutable @last(dense<0.0> : tensor<f32>) : tensor<f32>
func.func @write(%x: !m, %loss: tensor<f32>) {
  %state = memref.get_global @state : !m
  linalg.exp ins(%x : !m) outs(%state : !m)
  ml_program.global_store @last = %loss : tensor<f32>
  return
}
func.func @read(%i: index) {
  %state = memref.get_global @state : !m
  // expected-warning @+1 {{host sync (scalar-read)}}
  %0 = memref.load %state[%i] : !m
  %last = ml_program.global_load @last : tensor<f32>
  // expected-warning @+1 {{host sync (scalar-read)}}
  %1 = tensor.extract %last[] : tensor<f32>
  return
}
func.func @boxed(%i: index) {
  %device = gpu.alloc () : !m
  %box = memref.alloca() : memref<!m>
  memref.store %device, %box[] : memref<!m>
  %again = memref.load %box[] : memref<!m>
  // expected-warning @+1 {{host sync (scalar-read)}}
  %0 = memref.load %again[%i] : !m
  return
}
func.func @either(%which: i1, %host: !m) {
  %from = gpu.alloc () : !m
  %other = gpu.alloc () : !m
  %to = arith.select %which, %host, %other : !m
  // expected-warning @+1 {{host sync (d2h-copy)}}
  gpu.memcpy %to, %from : !m, !m
  return
}

// -----

!nvvm = memref<8xf32, #nvvm.memory_space<global>>
!spirv = memref<8xf32, #spirv.storage_class<StorageBuffer>>
func.func @kernel(%x: !nvvm, %i: index) attributes {gpu.kernel} {
  %0 = memref.load %x[%i] : !nvvm
  return
}
func.func @spaces(%x: !nvvm, %y: !spirv, %i: index) {
  // expected-warning @+1 {{host sync (scalar-read)}}
  %0 = memref.load %x[%i] : !nvvm
  // expected-warning @+1 {{host sync (scalar-read)}}
  %1 = memref.load %y[%i] : !spirv
  acc.parallel {
    %2 = memref.load %x[%i] : !nvvm
    acc.yield
  }
  omp.target {
    %z = gpu.alloc () : memref<f32>
    %3 = memref.load %z[] : memref<f32>
    omp.terminator
  }
  // expected-warning @+1 {{host sync (wait)}}
  acc.wait
  return
}

// -----

func.func private @hipDeviceSynchronize() -> i32
llvm.func @mgpuStreamSynchronize(!llvm.ptr)
llvm.func @cudaMemcpy(!llvm.ptr, !llvm.ptr, i64, i32) -> i32
func.func @runtimes(%p: !llvm.ptr, %size: i64) {
  // expected-warning @+1 {{host sync (wait)}}
  %0 = call @hipDeviceSynchronize() : () -> i32
  // expected-warning @+1 {{host sync (wait)}}
  llvm.call @mgpuStreamSynchronize(%p) : (!llvm.ptr) -> ()
  %down = llvm.mlir.constant(2 : i32) : i32
  %across = llvm.mlir.constant(3 : i32) : i32
  // expected-warning @+1 {{host sync (d2h-copy)}}
  %1 = llvm.call @cudaMemcpy(%p, %p, %size, %down) : (!llvm.ptr, !llvm.ptr, i64, i32) -> i32
  %2 = llvm.call @cudaMemcpy(%p, %p, %size, %across) : (!llvm.ptr, !llvm.ptr, i64, i32) -> i32
  return
}
