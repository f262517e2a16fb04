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

// -----

// A kernel's write reaches a buffer through calls, containers, globals and branches.
!m = memref<8xf32>
memref.global "private" @state : !m
func.func private @same(%m: !m) -> !m {
  return %m : !m
}
func.func private @get_state() -> !m {
  %m = memref.get_global @state : !m
  %same = call @same(%m) : (!m) -> !m
  return %same : !m
}
func.func private @kernel(%x: f32, %i: index, %a: !m, %b: !m, %c: !m) attributes {gpu.kernel} {
  cf.br ^write(%a : !m)
^write(%m: !m):
  memref.store %x, %m[%i] : !m
  memref.store %x, %b[%i] : !m
  memref.store %x, %c[%i] : !m
  return
}
func.func @aliases(%i: index, %x: f32) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %unwritten = memref.alloc() : !m
  %box = memref.alloca() : memref<!m>
  memref.store %b, %box[] : memref<!m>
  %a2 = call @same(%a) : (!m) -> !m
  %b2 = memref.load %box[] : memref<!m>
  %c2 = call @get_state() : () -> !m
  call @kernel(%x, %i, %a2, %b2, %c2) : (f32, index, !m, !m, !m) -> ()
  // expected-warning @+1 {{host sync (scalar-read)}}
  %0 = memref.load %a[%i] : !m
  // expected-warning @+1 {{host sync (scalar-read)}}
  %1 = memref.load %b[%i] : !m
  %c = memref.get_global @state : !m
  // expected-warning @+1 {{host sync (scalar-read)}}
  %2 = memref.load %c[%i] : !m
  %3 = memref.load %unwritten[%i] : !m
  // A parallel loop that prints is the host's.
  scf.parallel (%j) = (%i) to (%i) step (%i) {
    // expected-warning @+1 {{host sync (print)}}
    %4 = memref.load %a[%j] : !m
    vector.print %4 : f32
  }
  // The kernel does not make the host's allocation the device's.
  %device = gpu.alloc () : !m
  // expected-warning @+1 {{host sync (d2h-copy)}}
  gpu.memcpy %a, %device : !m, !m
  return
}

// -----

// In the LLVM dialect a buffer is a pointer.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @kernel(%in: !llvm.ptr, %out: !llvm.ptr) attributes {nvvm.kernel} {
  %0 = llvm.load %in : !llvm.ptr -> f32
  llvm.store %0, %out : f32, !llvm.ptr
  llvm.return
}
llvm.func @pointers(%size: i64) {
  %in = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %out = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %second = llvm.getelementptr %out[1] : (!llvm.ptr) -> !llvm.ptr, f32
  llvm.call @kernel(%in, %second) : (!llvm.ptr, !llvm.ptr) -> ()
  %0 = llvm.load %in : !llvm.ptr -> f32
  // expected-warning @+1 {{host sync (scalar-read)}}
  %1 = llvm.load %out : !llvm.ptr -> f32
  llvm.return
}

// -----

func.func @offload(%p: !llvm.ptr, %m: memref<f32, 1 : i32>) {
  %up = omp.map.info var_ptr(%p : !llvm.ptr, f32) map_clauses(to) capture(ByRef) -> !llvm.ptr
  %down = omp.map.info var_ptr(%p : !llvm.ptr, f32) map_clauses(from) capture(ByRef) -> !llvm.ptr
  omp.target_enter_data map_entries(%up : !llvm.ptr)
  // expected-warning @+1 {{host sync (d2h-copy)}}
  omp.target_exit_data map_entries(%down : !llvm.ptr)
  // expected-warning @+1 {{host sync (wait)}}
  emitc.call_opaque "cudaDeviceSynchronize"() : () -> ()
  // expected-warning @+1 {{host sync (scalar-read)}}
  %0 = memref.load %m[] : memref<f32, 1 : i32>
  return
}

// -----

module attributes {trace.allow_sync = "the whole module"} {
  func.func @waived(%x: tensor<f32>) {
    %0 = tensor.extract %x[] : tensor<f32>
    return
  }
}

// -----

// A name that ends in a digit is no memory space.
func.func @narrow_elements(%flags: memref<8xi1>, %bytes: memref<8xf8E4M3>, %i: index) {
  %flag = memref.load %flags[%i] : memref<8xi1>
  %byte = memref.load %bytes[%i] : memref<8xf8E4M3>
  return
}
