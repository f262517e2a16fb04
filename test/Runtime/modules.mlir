// Two modules in one process both have a probe "p". Each keeps its own header.
// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: %opt first.mlir -p 'builtin.module(trace-lower-debug)' | %to-llvm | sed '1d' | head -n -2 > both.mlir
// RUN: %opt second.mlir -p 'builtin.module(trace-lower-debug)' | %to-llvm \
// RUN:   | sed '1d; /llvm.func @sonde_hit/d; s/@sonde_\([ps]\)/@other_\1/' | head -n -2 >> both.mlir
// RUN: cat main.mlir >> both.mlir && %run-describing both.mlir

// RUN: %opt first.mlir -p 'builtin.module(trace-attach-headers{run=sonde-run})' | grep 'header.*{1}'
// RUN: %opt second.mlir -p 'builtin.module(trace-attach-headers{run=sonde-run})' | grep 'header.*{2}'

// RUN: cp first.mlir moved.mlir
// RUN: not %opt moved.mlir -p 'builtin.module(trace-attach-headers{run=sonde-run})' 2>&1 | FileCheck %s
// CHECK: error: modules 0 and 1 of the run match equally well; choose with the option module=N
// RUN: %opt moved.mlir -p 'builtin.module(trace-attach-headers{run=sonde-run module=1})' | grep 'header.*{1}'

// RUN: sed 's/f32/f64/' first.mlir | not %opt -p 'builtin.module(trace-attach-headers{run=sonde-run module=1})' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TYPES
// TYPES: error: probe 'p' observes ('f64'), but in the run it observed (f32)

// A program that an earlier Sonde lowered. It must never be lowered again.
// RUN: %run-describing %S/Inputs/lowered-version1.mlir
// RUN: grep 'pre t: f32\[\] {2}' sonde-run/hits.jsonl

//--- first.mlir
func.func @first() {
  %0 = arith.constant 1.0 : f32
  trace.debug pre "p" of "t" operands(%0) : f32
  return
}
//--- second.mlir
func.func @second() {
  %0 = arith.constant 2.0 : f32
  trace.debug pre "p" of "t" operands(%0) : f32
  return
}
//--- main.mlir
llvm.func @main() {
  llvm.call @second() : () -> ()
  llvm.call @first() : () -> ()
  llvm.return
}
