// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %opt %s -p 'builtin.module(trace-insert-debug{functions=negate pre=false}, inline)' -o probed.mlir
// RUN: %opt probed.mlir -p 'builtin.module(trace-lower-debug)' | %to-llvm -o lowered.mlir
// DEFINE: %{attach} = %opt probed.mlir -p 'builtin.module(trace-attach-headers{run=sonde-run})'

// Inlining copies a probe. Each copy keeps a header of its own.
// RUN: %run-testing,%build/lib/libsonde_describe.so lowered.mlir
// RUN: %{attach} | FileCheck %s --check-prefix=COPIES
// COPIES: "debug_post_arith_negf1" {{.*}} header "post arith.negf: f32[] {-2} <- f32[] {2}"
// COPIES: "debug_post_arith_negf1" {{.*}} header "post arith.negf: f32[] {2} <- f32[] {-2}"

// The module from before inlining has one probe, which gets the last header.
// RUN: %opt %s -p 'builtin.module(trace-insert-debug{functions=negate pre=false}, \
// RUN:   trace-attach-headers{run=sonde-run})' 2>&1 | FileCheck %s --check-prefix=ORIGINAL --implicit-check-not=warning
// ORIGINAL: header "post arith.negf: f32[] {

// A header is any text, and a later hit that has none does not erase it.
// RUN: %run-testing lowered.mlir -e awkward
// RUN: %{attach} | FileCheck %s --check-prefix=TEXT --implicit-check-not=header
// TEXT: header "\22quoted\22\\\0Aimport os \EF\BF\BD"

// What a killed program wrote still opens, even with half a line.
// RUN: not --crash %run-testing lowered.mlir -e killed
// RUN: printf '{"probe":0,"hi' >> sonde-run/hits.jsonl
// RUN: %{attach} 2>&1 | FileCheck %s --check-prefix=KILLED
// KILLED: warning: the run in 'sonde-run' is incomplete
// KILLED: header "hit 1"

func.func private @testAwkwardHeader()
func.func private @testCountHits()
func.func private @testKill()

func.func private @negate(%x: f32) -> f32 {
  %0 = arith.negf %x : f32
  return %0 : f32
}

func.func @main() {
  %two = arith.constant 2.0 : f32
  %0 = call @negate(%two) : (f32) -> f32
  %1 = call @negate(%0) : (f32) -> f32
  return
}

func.func @awkward() {
  %two = arith.constant 2.0 : f32
  call @testAwkwardHeader() : () -> ()
  affine.for %i = 0 to 1000 {
    %0 = func.call @negate(%two) : (f32) -> f32
  }
  return
}

func.func @killed() {
  %two = arith.constant 2.0 : f32
  call @testCountHits() : () -> ()
  %0 = call @negate(%two) : (f32) -> f32
  call @testKill() : () -> ()
  return
}
