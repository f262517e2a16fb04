// Millions of hits from four threads neither fill the stack nor the disk.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %opt %s -p 'builtin.module(trace-lower-debug, inline, canonicalize)' | %to-llvm -o lowered.mlir
// RUN: env SONDE_MAX_HITS=5 %run-testing lowered.mlir -O0
// RUN: count 6 < sonde-run/hits.jsonl
// RUN: %run-testing lowered.mlir -O3
// RUN: count 101 < sonde-run/hits.jsonl
// RUN: %opt %s -p 'builtin.module(trace-attach-headers{run=sonde-run})' | FileCheck %s

func.func private @testCountHits()
func.func private @testInFourThreads(() -> ())

func.func @body() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000000 : index
  %m = memref.alloca() : memref<2x2xf32>
  scf.for %i = %c0 to %n step %c1 {
    // CHECK: header "hit 4000000"
    trace.debug pre "p" of "t" operands(%m, %i) : memref<2x2xf32>, index
  }
  return
}

func.func @main() {
  %body = func.constant @body : () -> ()
  call @testCountHits() : () -> ()
  call @testInFourThreads(%body) : (() -> ()) -> ()
  return
}
