// RUN: %opt %s -p 'builtin.module(trace-lower-debug{to=results})' --split-input-file \
// RUN:   --allow-unregistered-dialect --verify-diagnostics | FileCheck %s --implicit-check-not=trace.

// StableHLO's loops and branches carry the table too, in generic form.
// CHECK-LABEL: func.func @stablehlo
// CHECK: %[[LOOP:.*]]:2 = "stablehlo.while"(%arg0, %{{.*}}) ({
// CHECK-NEXT: ^bb0(%{{.*}}: tensor<f32>, %{{.*}}: tensor<2x3x25xf64>):
// CHECK-NEXT: "stablehlo.return"(%arg1) : (tensor<i1>) -> ()
// CHECK: "stablehlo.return"(%{{.*}}, %{{.*}}) : (tensor<f32>, tensor<2x3x25xf64>) -> ()
// CHECK: tensor.collapse_shape %[[LOOP]]#1
func.func @stablehlo(%x: tensor<f32>, %more: tensor<i1>) -> tensor<f32> {
  %0 = "stablehlo.while"(%x) ({
  ^bb0(%now: tensor<f32>):
    "stablehlo.return"(%more) : (tensor<i1>) -> ()
  }, {
  ^bb0(%now: tensor<f32>):
    trace.debug pre "a" of "a.b" operands(%now) : tensor<f32>
    "stablehlo.return"(%now) : (tensor<f32>) -> ()
  }) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func private @callee(%x: f32) {
  // expected-error @+1 {{probe 'in callee' and 1 more cannot reach the table}}
  trace.debug pre "in callee" of "a.b" operands(%x) : f32
  return
}

func.func @parallel(%x: f32) {
  // expected-note @+1 {{it cannot pass through this 'scf.forall'; trace-insert-debug{outermost=parallel}}}
  scf.forall (%i) in (4) {
    trace.debug pre "in loop" of "a.b" operands(%x) : f32
    func.call @callee(%x) : (f32) -> ()
  }
  return
}

// -----

// Its hits are still counted.
// CHECK-LABEL: func.func @no_data(%arg0: tensor<*xf32>) -> (tensor<2x75xf64>
func.func @no_data(%x: tensor<*xf32>) {
  // expected-warning @+1 {{probe 'a' passes no data for value #0: tensor ops cannot read this 'tensor<*xf32>'}}
  trace.debug pre "a" of "a.b" operands(%x) : tensor<*xf32>
  return
}
