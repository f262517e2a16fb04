// Threads share probes and kernels. utils/test-threads.sh runs this under TSan.
// RUN: rm -rf %t && split-file %s %t && cd %t
// DEFINE: %{run} = %with-tsan sonde run --shared-libs %build/lib/libsonde_test_callbacks.so -o out

// Each thread makes an infinity on every round, and a NaN on its last.
// RUN: %exits 1 %{run} probes.mlir --probe nan,stats,dump,time --dump-bytes 400K
// RUN: %exits 1 sonde report out --format json > report.json
// RUN: %pick complete first_nan.op first_nan.cause.op probes.0.hits < report.json | FileCheck %s
// CHECK: complete: true
// CHECK: op: "arith.mulf"
// CHECK: op: "arith.divf"
// CHECK: hits: 8000

// RUN: %{run} kernels.mlir --input 0.5 --threads 4 --repeat 3 --probe nan,stats
// RUN: %python -c "import numpy; assert (numpy.load('out/result_0.npy') == 129).all()"

//--- probes.mlir
func.func private @testCountHits()
func.func private @testInFourThreads(() -> ())

func.func @rounds() {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %last = arith.constant 1999 : index
  affine.for %i = 0 to 2000 {
    %isLast = arith.cmpi eq, %i, %last : index
    %factor = arith.select %isLast, %zero, %one : f32
    trace.debug pre "debug_pre_div1" of "arith.divf" operands(%one, %zero) : f32, f32
    %infinity = arith.divf %one, %zero : f32
    trace.debug post "debug_post_div1" of "arith.divf" results(%infinity) : f32 operands(%one, %zero) : f32, f32
    %product = arith.mulf %infinity, %factor : f32
    trace.debug post "debug_post_mul2" of "arith.mulf" results(%product) : f32 operands(%infinity, %factor) : f32, f32
  }
  return
}

func.func @main() {
  %rounds = func.constant @rounds : () -> ()
  call @testCountHits() : () -> ()
  call @testInFourThreads(%rounds) : (() -> ()) -> ()
  return
}
//--- kernels.mlir
!t = tensor<512x512xf32>
func.func @main(%x: !t) -> !t {
  %ones = arith.addf %x, %x : !t
  %0 = linalg.matmul ins(%x, %x : !t, !t) outs(%ones : !t) -> !t
  return %0 : !t
}
