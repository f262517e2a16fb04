// RUN: %opt %s -p 'builtin.module(trace-annotate-unpack)' | FileCheck %s

!c = !trace.collection
!any = !trace.any
!f3 = tensor<3xf32, #trace.device<"cpu">>
!f4 = tensor<4xf32, #trace.device<"cpu">>

// CHECK-LABEL: @stated
//      CHECK: element_types = [
// CHECK-NEXT:   "cpu f32[3]",
// CHECK-NEXT:   "b8[?, 2]",
// CHECK-NEXT:   "Collection",
// CHECK-NEXT:   "None",
// CHECK-NEXT:   "int ?",
// CHECK-NEXT:   "unknown"
// CHECK-NEXT: ]
func.func @stated(%c: !c) {
  %0:6 = trace.unpack_sequence %c : !c
      -> !f3, tensor<?x2xi1>, !c, !trace.none, i64, !any
  return
}

// CHECK-LABEL: @nested
//      CHECK: "Collection",
// CHECK-NEXT: "float 0.5"
//      CHECK: "cpu f32[3]",
// CHECK-NEXT: "int 7"
func.func @nested(%x: !f3) {
  %half = trace.literal(0.5) : () -> f64
  %seven = arith.constant 7 : i32
  %inner = trace.pack_sequence %x, %seven : !f3, i32 -> !c
  %outer = trace.pack_sequence %inner, %half : !c, f64 -> !c
  %0:2 = trace.unpack_sequence %outer : !c -> !any, !any
  %1:2 = trace.unpack_sequence %0#0 : !any -> tensor<?xf32>, !any
  return
}

// CHECK-LABEL: @callee
// CHECK: "cpu f32[3]"
func.func private @callee(%c: !c) -> !c {
  %0 = trace.unpack_sequence %c : !c -> !any
  %again = trace.pack_sequence %0, %0 : !any, !any -> !c
  return %again : !c
}

// CHECK-LABEL: @caller
// CHECK-COUNT-2: "cpu f32[3]"
func.func @caller(%x: !f3) {
  %pack = trace.pack_sequence %x : !f3 -> !c
  %0 = call @callee(%pack) : (!c) -> !c
  %1:2 = trace.unpack_sequence %0 : !c -> !any, !any
  return
}

// Only what all paths share is known.
// CHECK-LABEL: @paths
//      CHECK: "cpu f32[3]",
// CHECK-NEXT: "cpu f32[?]",
// CHECK-NEXT: "unknown"
//      CHECK: "unknown",
// CHECK-NEXT: "unknown",
// CHECK-NEXT: "unknown"
func.func @paths(%a: !f3, %b: !f4, %n: i64, %flag: i1, %outside: !c) {
  %0 = trace.pack_sequence %a, %a, %a : !f3, !f3, !f3 -> !c
  %1 = trace.pack_sequence %a, %b, %n : !f3, !f4, i64 -> !c
  cf.cond_br %flag, ^join(%0 : !c), ^join(%1 : !c)
^join(%joined: !c):
  %2:3 = trace.unpack_sequence %joined : !c -> !any, !any, !any
  %3 = scf.if %flag -> !c {
    scf.yield %0 : !c
  } else {
    scf.yield %outside : !c
  }
  %4:3 = trace.unpack_sequence %3 : !c -> !any, !any, !any
  return
}

// CHECK-LABEL: @loop
//      CHECK: "cpu f32[3]",
// CHECK-NEXT: "unknown"
func.func @loop(%a: !f3, %n: index) {
  %init = trace.pack_sequence %a, %a : !f3, !f3 -> !c
  %0 = scf.for %i = %n to %n step %n iter_args(%state = %init) -> !c {
    %1:2 = trace.unpack_sequence %state : !c -> !any, !any
    %next = trace.pack_sequence %1#0, %state : !any, !c -> !c
    scf.yield %next : !c
  }
  return
}

func.func private @identity(%c: !c) -> !c {
  return %c : !c
}

// One call's sequence is no reason to refuse the other's unpack.
// CHECK-LABEL: @shared_callee
// CHECK: "cpu f32[3]"
// CHECK-COUNT-2: "cpu f32[4]"
func.func @shared_callee(%a: !f3, %b: !f4) {
  %one = trace.pack_sequence %a : !f3 -> !c
  %two = trace.pack_sequence %b, %b : !f4, !f4 -> !c
  %0 = call @identity(%one) : (!c) -> !c
  %1 = call @identity(%two) : (!c) -> !c
  %2 = trace.unpack_sequence %0 : !c -> !any
  %3:2 = trace.unpack_sequence %1 : !c -> !any, !any
  return
}
