// RUN: %opt %s -p 'builtin.module(trace-insert-debug)' \
// RUN:   | FileCheck %s --implicit-check-not=trace.debug

// A new op takes a fresh number if an old probe has its own.
// CHECK-LABEL: @edited
func.func @edited(%x: f32) {
  // CHECK: trace.debug pre "debug_pre_math_exp8"
  // CHECK: trace.debug post "debug_post_math_exp8"
  %0 = math.exp %x : f32
  // CHECK: trace.debug pre "debug_pre_math_exp1"
  // CHECK: trace.debug post "debug_post_math_exp1"
  trace.debug pre "debug_pre_math_exp1" of "math.exp" operands(%0) : f32
  %1 = math.exp %0 : f32
  return
}

// An op that was hoisted away from its probes still has them.
// CHECK-LABEL: @hoisted
func.func @hoisted(%x: f32) {
  %0 = math.sin %x : f32
  cf.br ^later
^later:
  // CHECK: trace.debug pre "debug_pre_math_sin7"
  // CHECK: trace.debug post "debug_post_math_sin7"
  trace.debug pre "debug_pre_math_sin7" of "math.sin" operands(%x) : f32
  trace.debug post "debug_post_math_sin7" of "math.sin" results(%0) : f32 operands(%x) : f32
  return
}

// These do not compute, or cannot have an op after them.
llvm.func @tail() {
  llvm.call musttail @tail() : () -> ()
  llvm.return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @script(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["math.exp"]} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
