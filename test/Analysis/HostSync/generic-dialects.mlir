// Ops that the front ends' programs in Inputs/ do not produce.
// RUN: %marks --loops %s

!token = !stablehlo.token
func.func @stablehlo(%x: tensor<4xf32>, %shape: tensor<1xi32>, %t: !token) {
  %0 = "stablehlo.send"(%x, %t) <{is_host_transfer = true}> : (tensor<4xf32>, !token) -> !token // SYNC d2h-copy
  %1 = "stablehlo.send"(%x, %t) <{is_host_transfer = false}> : (tensor<4xf32>, !token) -> !token
  %2:2 = "stablehlo.recv"(%t) {is_host_transfer = true} : (!token) -> (tensor<4xf32>, !token) // SYNC h2d-copy
  %3 = "stablehlo.outfeed"(%x, %t) : (tensor<4xf32>, !token) -> !token // SYNC d2h-copy
  "stablehlo.custom_call"() <{call_target_name = "xla_ffi_partitioned_python_gpu_callback"}> : () -> () // SYNC callback
  "stablehlo.custom_call"(%x) <{call_target_name = "shape_assertion"}> : (tensor<4xf32>) -> ()
  %4 = "stablehlo.dynamic_reshape"(%x, %shape) : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32> // SYNC dynamic-shape
  %size = "stablehlo.get_dimension_size"(%4) : (tensor<?xf32>) -> tensor<i32>
  %known = "stablehlo.reshape"(%size) : (tensor<i32>) -> tensor<1xi32>
  %5 = "stablehlo.dynamic_iota"(%known) : (tensor<1xi32>) -> tensor<?xf32>
  return
}

!v = !torch.vtensor<[4],f32>
func.func @torch(%x: !v, %n: !torch.int, %go: !torch.bool) {
  %none = "torch.constant.none"() : () -> !torch.none
  %cpu = "torch.constant.device"() <{value = "cpu"}> : () -> !torch.Device
  %cuda = "torch.constant.device"() <{value = "cuda:0"}> : () -> !torch.Device
  %false = "torch.constant.bool"() <{value = false}> : () -> !torch.bool
  %true = "torch.constant.bool"() <{value = true}> : () -> !torch.bool
  %axes = "torch.vtensor.literal"() <{value = dense<1.0> : tensor<4xf32>}> : () -> !v
  %0 = "torch.aten.item"(%axes) : (!v) -> !torch.float
  %1 = "torch.aten.to.device"(%x, %cpu, %n, %false, %false, %none) : (!v, !torch.Device, !torch.int, !torch.bool, !torch.bool, !torch.none) -> !v // SYNC d2h-copy
  %2 = "torch.aten.item"(%1) : (!v) -> !torch.float
  %3 = "torch.aten.to.device"(%1, %cuda, %n, %false, %false, %none) : (!v, !torch.Device, !torch.int, !torch.bool, !torch.bool, !torch.none) -> !v // SYNC h2d-copy
  %4 = "torch.aten.to.dtype"(%x, %n, %false, %false, %none) : (!v, !torch.int, !torch.bool, !torch.bool, !torch.none) -> !v
  %5 = "torch.aten.repeat_interleave.Tensor"(%x, %none) : (!v, !torch.none) -> !v // SYNC dynamic-shape
  %6 = "torch.aten.repeat_interleave.Tensor"(%x, %n) : (!v, !torch.int) -> !v
  %7 = "torch.operator"(%x) <{name = "torch.aten.linalg_inv"}> : (!v) -> !v // SYNC error-check
  %8 = "torch.operator"(%x) <{name = "torch.aten.linalg_inv_ex"}> : (!v) -> !v
  %checked:2 = "torch.operator"(%x, %true) <{name = "torch.aten.linalg_inv_ex"}> : (!v, !torch.bool) -> (!v, !v) // SYNC error-check
  %queued = "torch.aten._to_copy"(%x, %none, %none, %cpu, %none, %true, %none) : (!v, !torch.none, !torch.none, !torch.Device, !torch.none, !torch.bool, !torch.none) -> !v
  %like = "torch.aten.type_as"(%x, %1) : (!v, !v) -> !v // SYNC d2h-copy
  %free = "torch.aten.item"(%like) : (!v) -> !torch.float
  %weight = "torch.vtensor.literal"() <{value = dense_resource<weight> : tensor<4xf32>}> : () -> !v
  %norm = "torch.aten.item"(%weight) : (!v) -> !torch.float // SYNC scalar-read
  "torch.prim.Print"(%x) : (!v) -> () // SYNC print
  %flag = "torch.aten.Bool.Tensor"(%3) : (!v) -> !torch.bool // SYNC branch
  %9:2 = "torch.prim.If"(%flag) ({
    "torch.prim.If.yield"(%axes, %x) : (!v, !v) -> ()
  }, {
    "torch.prim.If.yield"(%axes, %axes) : (!v, !v) -> ()
  }) : (!torch.bool) -> (!v, !v)
  %10 = "torch.aten.item"(%9#0) : (!v) -> !torch.float
  %11 = "torch.prim.Loop"(%n, %go, %axes) ({
  ^bb0(%i: !torch.int, %state: !v):
    %more = "torch.aten.Bool.Tensor"(%state) : (!v) -> !torch.bool // SYNC loop-bound in a loop
    "torch.prim.Loop.condition"(%more, %9#1) : (!torch.bool, !v) -> ()
  }) : (!torch.int, !torch.bool, !v) -> !v
  return
}

"util.func"() <{function_type = (tensor<f32>) -> (), sym_name = "helper", sym_visibility = "private"}> ({
^bb0(%x: tensor<f32>):
  %0 = "flow.tensor.load"(%x) : (tensor<f32>) -> f32 // SYNC scalar-read
  "util.return"() : () -> ()
}) : () -> ()

!r = !stream.resource<staging>
"util.func"() <{function_type = (!hal.buffer_view, !hal.buffer, !r) -> (), sym_name = "iree"}> ({
^bb0(%view: !hal.buffer_view, %buffer: !hal.buffer, %staged: !r):
  %x = "hal.tensor.import"(%view) : (!hal.buffer_view) -> tensor<f32>
  %size = "hal.buffer_view.dim"(%view) : (!hal.buffer_view) -> index
  "util.call"(%x) <{callee = @helper}> : (tensor<f32>) -> ()
  "flow.tensor.trace"(%x) : (tensor<f32>) -> () // SYNC print
  %0 = "flow.dispatch.region"() ({
    %1 = tensor.extract %x[] : tensor<f32>
    "flow.return"(%x) : (tensor<f32>) -> ()
  }) : () -> tensor<f32>
  %2 = "hal.buffer.load"(%buffer, %size) : (!hal.buffer, index) -> f32 // SYNC scalar-read
  %3 = "stream.resource.load"(%staged, %size, %size) : (!r, index, index) -> f32 // SYNC scalar-read
  "util.return"() : () -> ()
}) : () -> ()
