// An operand that a copy has replaced takes its name with it.
// RUN: %opt %s -p 'builtin.module(trace-export-plan{output=%t.json})' | FileCheck %s
// CHECK: trace.debug pre "reader" of "arith.addf" operands(%arg0)
// CHECK-SAME: variables = ["x"]
!t = tensor<8xf32>
func.func @main(%x: !t) -> !t {
  %old = linalg.exp ins(%x : !t) outs(%x : !t) -> !t loc("p.py":1:1)
  trace.debug post "maker" of "linalg.exp" results(%old) : !t
  %new = linalg.exp ins(%x : !t) outs(%x : !t) -> !t loc("p.py":1:1)
  trace.debug pre "reader" of "arith.addf" operands(%old, %x) : !t, !t {variables = ["old", "x"]}
  %sum = arith.addf %new, %x : !t
  return %sum : !t
}
