// RUN: %opt %s -p 'builtin.module(trace-inline-calls)' --allow-unregistered-dialect \
// RUN:   --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

// Each copy has the scope and the phase of its call.
// RUN: rm -f %t.json && %opt %s --allow-unregistered-dialect -o /dev/null -p \
// RUN:   'builtin.module(trace-inline-calls,trace-insert-debug{pre=false ops=a.*},trace-export-plan{output=%t.json})'
// RUN: FileCheck %s --check-prefix=PLAN < %t.json
// PLAN: "module_path":"Model/Dense_0/inner","sig
// PLAN-SAME: "module_path":"Model/Dense(1)/inner","backward":true

// CHECK-NOT: @root
func.func private @root(%x: f32) -> f32 {
  %0 = "a.root"(%x) : (f32) -> f32 loc("inner/sqrt")
  return %0 : f32
}

// CHECK: func.func private @forever
// CHECK-NEXT: call @forever
func.func private @forever() {
  call @forever() : () -> ()
  return
}

// CHECK: func.func @main
// CHECK-NEXT: %[[ONCE:.*]] = "a.root"(%arg0) {{.*}} loc(callsite("inner/sqrt" at "jit(step)/jvp(Model)/Dense_0/jit(root)"))
// CHECK-NEXT: "a.root"(%[[ONCE]])
func.func @main(%x: f32) -> f32 {
  %0 = call @root(%x) : (f32) -> f32 loc("jit(step)/jvp(Model)/Dense_0/jit(root)")
  %1 = call @root(%0) : (f32) -> f32 loc("jit(step)/transpose(jvp(Model))/while/body/Dense(1)/closed_call")
  return %1 : f32
}
