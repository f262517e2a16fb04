// RUN: sonde-translate --export-thunder --split-input-file --verify-diagnostics %s \
// RUN:   | FileCheck %s --match-full-lines

// Values get names where they have none, or where theirs would hide another.
//      CHECK: def names(t1):
// CHECK-NEXT:   # t1: "f32[?]"
// CHECK-NEXT:   t0 = f(t1) # t0: "int ?"
// CHECK-NEXT:     # t0 = g() # t0: "int ?"
// CHECK-NEXT:   t2 = f(t1) # t2: "int ?"
// CHECK-NEXT:   t3 = f() # t3: "int ?"
// CHECK-NEXT:   # one
// CHECK-NEXT:   # import os
// CHECK-NEXT:   debug_post_f1((t0, t2), 'a\nb')
// CHECK-NEXT:   return (t0,)
func.func @names(%x: tensor<?xf32>) -> i64 {
  %0 = trace.symbol "f"(%x) as t0 : (tensor<?xf32>) -> i64 {
    %3 = trace.symbol "g"() : () -> i64
    trace.yield %3 : i64
  }
  %1 = trace.symbol "f"(%x) as t0 : (tensor<?xf32>) -> i64
  %2 = trace.symbol "f"() as "no name" : () -> i64
  trace.debug post "debug_post_f1" of "f" results(%0, %1) : i64, i64 operands("a\nb")
      header "one\0Dimport os"
  return %0 : i64
}

// -----

func.func @not_python(%x: f32) {
  // expected-error @+1 {{cannot write 'arith.negf' as Thunder text: only the trace dialect}}
  %0 = arith.negf %x : f32
  // expected-error @+1 {{a name or a literal in it is not Python}}
  trace.symbol "f(); import os; g"() : () -> ()
  return
}

// -----

// expected-error @+1 {{a trace is a 'func.func' of one block}}
func.func private @declaration()
