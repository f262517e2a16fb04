// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %opt %s -p 'builtin.module(trace-insert-debug{ops=memref.load}, trace-lower-debug)' \
// RUN:   | %to-llvm -o lowered.mlir
// RUN: env SONDE_RUN_DIR= %run-testing lowered.mlir | FileCheck %s
// RUN: not test -e sonde-run

// RUN: FileCheck %s --check-prefix=PROBES < run1/probes.jsonl
// RUN: FileCheck %s --check-prefix=MANIFEST < run1/run.json
// RUN: cat run1/hits.jsonl run2/hits.jsonl | FileCheck %s --check-prefix=HITS

// CHECK: post: debug_post_memref_load1 of memref.load at model.py:7:9, hit 1, 1 of 4 values are results
// CHECK-NEXT: 'f64', 8 bytes, strides, past the end nan
// CHECK-NEXT: 'memref<2x3xf64>', 8 bytes, strides 24 8, past the end nan
// CHECK: '', 0 bytes, strides, past the end nan
// CHECK: start run1: ok
// CHECK: hit 1,
// CHECK: hit 2,
// CHECK: start run2: ok
// CHECK: hit 1,
// CHECK: finish: ok

// PROBES: {"id":1,"module":0,"name":"debug_post_memref_load1","op":"memref.load","phase":"post","file":"model.py","line":7,"column":9,"results":1,"values":[{"type":"f64","written":true},
// MANIFEST: {"format":"sonde-run","format_version":1,"complete":true,"probes":[],"lines":{"probes.jsonl":2,"hits.jsonl":4,"totals.jsonl":2}}
// HITS: {"probe":1,"hit":2}
// HITS-NEXT: {"probe":0,"hit":1}
// HITS-NEXT: {"probe":1,"hit":1}
// HITS-NOT: probe

func.func private @testPrintHits()
func.func private @testStartRun(i64)
func.func private @testFinishRun()

func.func @step(%m: memref<2x3xf64>) {
  %c0 = arith.constant 0 : index
  %0 = memref.load %m[%c0, %c0] : memref<2x3xf64>
      loc(callsite("site-packages/torch/f.py":1:1 at "model.py":7:9))
  return
}

func.func @main() {
  %m = memref.alloca() : memref<2x3xf64>
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  call @testPrintHits() : () -> ()
  call @step(%m) : (memref<2x3xf64>) -> ()
  call @testStartRun(%c1) : (i64) -> ()
  call @step(%m) : (memref<2x3xf64>) -> ()
  call @step(%m) : (memref<2x3xf64>) -> ()
  call @testStartRun(%c2) : (i64) -> ()
  call @step(%m) : (memref<2x3xf64>) -> ()
  call @testFinishRun() : () -> ()
  call @step(%m) : (memref<2x3xf64>) -> ()
  return
}
