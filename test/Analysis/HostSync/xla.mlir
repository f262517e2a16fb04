// RUN: %opt %s -p 'builtin.module(trace-check-host-sync{level=1 notes=false cases=xla-control-flow,no-peer-access})' \
// RUN:   --allow-unregistered-dialect --verify-diagnostics -o /dev/null

!f = tensor<f32>
!i = tensor<i32>
func.func @loops(%x: !f) {
  %one = "stablehlo.constant"() : () -> !i
  %0:2 = "stablehlo.while"(%one, %x) ({
  ^bb0(%i: !i, %y: !f):
    %more = "stablehlo.compare"(%i, %one) : (!i, !i) -> tensor<i1>
    "stablehlo.return"(%more) : (tensor<i1>) -> ()
  }, {
  ^bb0(%i: !i, %y: !f):
    %next = "stablehlo.add"(%i, %one) : (!i, !i) -> !i
    "stablehlo.return"(%next, %y) : (!i, !f) -> ()
  }) : (!i, !f) -> (!i, !f)

  // XLA does not work out when this ends, though it starts from a constant.
  // expected-warning @+1 {{host sync (loop-bound)}}
  %1 = "stablehlo.while"(%one) ({
  ^bb0(%i: !i):
    %more = "stablehlo.compare"(%i, %one) : (!i, !i) -> tensor<i1>
    "stablehlo.return"(%more) : (tensor<i1>) -> ()
  }, {
  ^bb0(%i: !i):
    %next = "stablehlo.multiply"(%i, %i) : (!i, !i) -> !i
    "stablehlo.return"(%next) : (!i) -> ()
  }) : (!i) -> !i
  return
}

func.func @others(%x: !f, %sizes: !i) {
  // expected-warning @+1 {{host sync (dynamic-shape)}}
  %0 = "stablehlo.dynamic_gather"(%x, %sizes, %sizes) : (!f, !i, !i) -> !f
  // expected-warning @+1 {{host sync (dynamic-shape)}}
  %1 = "stablehlo.dynamic_conv"(%x, %x, %sizes) : (!f, !f, !i) -> !f
  // expected-warning @+1 {{host sync (callback)}}
  %2 = "stablehlo.custom_call"(%x) {call_target_name = "cuhybrid_eig_real"} : (!f) -> !f
  %3 = "stablehlo.custom_call"(%x) {call_target_name = "cusolver_potrf_ffi"} : (!f) -> !f
  // expected-warning @+1 {{host sync (callback)}}
  %4 = "stablehlo.sine"(%x) {mhlo.frontend_attributes = {_xla_compute_type = "host"}} : (!f) -> !f
  // expected-warning @+1 {{host sync (callback)}}
  %5 = "stablehlo.custom_call"(%x) {call_target_name = "cusolver_geev_ffi"} : (!f) -> !f
  return
}

func.func @ragged(%x: !f, %sizes: !i) {
  // expected-warning @+1 {{host sync (dynamic-shape)}}
  %0 = "stablehlo.custom_call"(%x, %x, %sizes, %sizes, %sizes, %sizes)
      {call_target_name = "ragged_all_to_all"} : (!f, !f, !i, !i, !i, !i) -> !f
  return
}
