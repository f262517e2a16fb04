"builtin.module"() ({
  "util.global"() <{initial_value = #hal.device.target<"local", [#hal.executable.target<"vmvx", "vmvx-bytecode-fb", {iree.encoding.resolver = #iree_cpu.vmvx_encoding_resolver<>, ukernels = "none"}>]> : !hal.device, sym_name = "__device_0", sym_visibility = "private", type = !hal.device}> : () -> () loc("iree_program.mlir":0:0)
  "stream.executable"() <{sym_name = "scale_dispatch_0", sym_visibility = "private"}> ({
    "stream.executable.export"() <{function_ref = @scale_dispatch_0_elementwise_4_f32, sym_name = "scale_dispatch_0_elementwise_4_f32"}> ({
      %43:3 = "iree_tensor_ext.dispatch.workgroup_count_from_slice"() : () -> (index, index, index) loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
      "stream.return"(%43#0, %43#1, %43#2) : (index, index, index) -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
    }) : () -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
    "builtin.module"() ({
      "func.func"() <{arg_attrs = [{stream.alignment = 64 : index}, {stream.alignment = 64 : index}], function_type = (!stream.binding, !stream.binding) -> (), sym_name = "scale_dispatch_0_elementwise_4_f32"}> ({
      ^bb0(%arg14: !stream.binding loc("iree_program.mlir":5:1), %arg15: !stream.binding loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))):
        %36 = "arith.constant"() <{value = 0 : index}> : () -> index loc(unknown)
        %37 = "stream.binding.subspan"(%arg14, %36) : (!stream.binding, index) -> !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> loc("iree_program.mlir":5:1)
        %38 = "stream.binding.subspan"(%arg15, %36) : (!stream.binding, index) -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>> loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
        %39 = "iree_tensor_ext.dispatch.tensor.load"(%37) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (!iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>) -> tensor<4xf32> loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
        %40 = "tensor.empty"() : () -> tensor<4xf32> loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
        %41 = "linalg.generic"(%39, %40) <{indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = [#linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 1, 1>}> ({
        ^bb0(%arg16: f32 loc("iree_program.mlir":5:1), %arg17: f32 loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))):
          %42 = "arith.mulf"(%arg16, %arg16) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32 loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
          "linalg.yield"(%42) : (f32) -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
        }) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32> loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
        "iree_tensor_ext.dispatch.tensor.store"(%41, %38) <{operandSegmentSizes = array<i32: 1, 1, 0, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (tensor<4xf32>, !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
        "func.return"() : () -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
      }) : () -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
    }) : () -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
    "stream.executable.end"() : () -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
  }) : () -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
  "stream.executable"() <{sym_name = "scale_dispatch_1", sym_visibility = "private"}> ({
    "stream.executable.export"() <{function_ref = @scale_dispatch_1_elementwise_4_f32, sym_name = "scale_dispatch_1_elementwise_4_f32"}> ({
      %35:3 = "iree_tensor_ext.dispatch.workgroup_count_from_slice"() : () -> (index, index, index) loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
      "stream.return"(%35#0, %35#1, %35#2) : (index, index, index) -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
    }) : () -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
    "builtin.module"() ({
      "func.func"() <{arg_attrs = [{stream.alignment = 64 : index}, {stream.alignment = 64 : index}, {stream.alignment = 64 : index}], function_type = (!stream.binding, !stream.binding, !stream.binding) -> (), sym_name = "scale_dispatch_1_elementwise_4_f32"}> ({
      ^bb0(%arg8: !stream.binding loc("iree_program.mlir":5:1), %arg9: !stream.binding loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1)), %arg10: !stream.binding loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))):
        %26 = "arith.constant"() <{value = 0 : index}> : () -> index loc(unknown)
        %27 = "stream.binding.subspan"(%arg8, %26) : (!stream.binding, index) -> !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> loc("iree_program.mlir":5:1)
        %28 = "stream.binding.subspan"(%arg9, %26) : (!stream.binding, index) -> !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
        %29 = "stream.binding.subspan"(%arg10, %26) : (!stream.binding, index) -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>> loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
        %30 = "iree_tensor_ext.dispatch.tensor.load"(%27) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (!iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>) -> tensor<4xf32> loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
        %31 = "iree_tensor_ext.dispatch.tensor.load"(%28) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (!iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>) -> tensor<4xf32> loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
        %32 = "tensor.empty"() : () -> tensor<4xf32> loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
        %33 = "linalg.generic"(%30, %31, %32) <{indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = [#linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 2, 1>}> ({
        ^bb0(%arg11: f32 loc("iree_program.mlir":5:1), %arg12: f32 loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1)), %arg13: f32 loc("iree_program.mlir":5:1)):
          %34 = "arith.addf"(%arg11, %arg12) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32 loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
          "linalg.yield"(%34) : (f32) -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
        }) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32> loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
        "iree_tensor_ext.dispatch.tensor.store"(%33, %29) <{operandSegmentSizes = array<i32: 1, 1, 0, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (tensor<4xf32>, !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
        "func.return"() : () -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
      }) : () -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
    }) : () -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
    "stream.executable.end"() : () -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
  }) : () -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
  "util.func"() <{function_type = (!hal.buffer_view) -> !hal.buffer_view, sym_name = "scale"}> ({
  ^bb0(%arg0: !hal.buffer_view loc("iree_program.mlir":5:1)):
    %0 = "arith.constant"() <{value = 0 : index}> : () -> index loc(unknown)
    %1 = "arith.constant"() <{value = 64 : index}> : () -> index loc(unknown)
    %2 = "stream.timepoint.immediate"() : () -> !stream.timepoint loc(unknown)
    %3 = "arith.constant"() <{value = 16 : index}> : () -> index loc("iree_program.mlir":5:1)
    %4 = "arith.constant"() <{value = 4 : index}> : () -> index loc(unknown)
    %5 = "arith.constant"() <{value = 0.000000e+00 : f32}> : () -> f32 loc(callsite("iree_program.mlir":7:11 at "iree_program.mlir":5:1))
    %6 = "hal.element_type"() <{type = f32}> : () -> i32 loc("iree_program.mlir":5:1)
    %7 = "hal.encoding_type"() : () -> i32 loc("iree_program.mlir":5:1)
    "hal.buffer_view.assert"(%arg0, %6, %7, %4) <{message = "input0"}> : (!hal.buffer_view, i32, i32, index) -> () loc("iree_program.mlir":5:1)
    %8 = "stream.tensor.import"(%arg0, %3) <{affinity = #hal.device.affinity<@__device_0>, result_encoding = tensor<4xf32>}> : (!hal.buffer_view, index) -> !stream.resource<external> loc("iree_program.mlir":5:1)
    %9:2 = "stream.resource.alloca"(%4) <{affinity = #hal.device.affinity<@__device_0>}> : (index) -> (!stream.resource<staging>, !stream.timepoint) loc(callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1))
    %10:2 = "stream.resource.alloca"(%3) <{affinity = #hal.device.affinity<@__device_0>}> : (index) -> (!stream.resource<transient>, !stream.timepoint) loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
    %11:2 = "stream.resource.alloca"(%1) <{affinity = #hal.device.affinity<@__device_0>}> : (index) -> (!stream.resource<transient>, !stream.timepoint) loc(callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1))
    %12 = "stream.timepoint.join"(%9#1, %10#1, %11#1) : (!stream.timepoint, !stream.timepoint, !stream.timepoint) -> !stream.timepoint loc(fused[callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1), callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1)])
    %13 = "stream.cmd.execute"(%8, %9#0, %10#0, %11#0, %3, %4, %3, %1, %12) <{affinity = #hal.device.affinity<@__device_0>, operandSegmentSizes = array<i32: 4, 4, 1>}> ({
    ^bb0(%arg4: !stream.resource<external> loc(fused[callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1), callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1)]), %arg5: !stream.resource<staging> loc(callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1)), %arg6: !stream.resource<transient> loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1)), %arg7: !stream.resource<transient> loc(callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1))):
      "stream.cmd.dispatch"(%arg4, %arg6, %3, %3, %0, %0, %3, %3) <{entry_points = [@scale_dispatch_0::@scale_dispatch_0_elementwise_4_f32], operandSegmentSizes = array<i32: 0, 0, 2, 2, 2, 2>, resource_accesses = [1 : i32, 2 : i32]}> : (!stream.resource<external>, !stream.resource<transient>, index, index, index, index, index, index) -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
      "stream.cmd.copy"(%arg6, %3, %0, %arg7, %1, %0, %4) : (!stream.resource<transient>, index, index, !stream.resource<transient>, index, index, index) -> () loc(callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1))
      "stream.cmd.copy"(%arg7, %1, %0, %arg5, %4, %0, %4) : (!stream.resource<transient>, index, index, !stream.resource<staging>, index, index, index) -> () loc(callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1))
      "stream.cmd.flush"(%arg5, %4, %0, %4) : (!stream.resource<staging>, index, index, index) -> () loc(callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1))
      "stream.yield"() : () -> () loc(fused[callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1), callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1)])
    }) : (!stream.resource<external>, !stream.resource<staging>, !stream.resource<transient>, !stream.resource<transient>, index, index, index, index, !stream.timepoint) -> !stream.timepoint loc(fused[callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1), callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1)])
    %14 = "stream.resource.dealloca"(%11#0, %1, %13) <{affinity = #hal.device.affinity<@__device_0>}> : (!stream.resource<transient>, index, !stream.timepoint) -> !stream.timepoint loc(callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1))
    %15 = "stream.timepoint.await"(%9#0, %4, %14) <{operandSegmentSizes = array<i32: 1, 1, 1>}> : (!stream.resource<staging>, index, !stream.timepoint) -> !stream.resource<staging> loc(fused[callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1), callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1)])
    %16 = "stream.resource.load"(%15, %4, %0) : (!stream.resource<staging>, index, index) -> f32 loc(callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1))
    %17 = "arith.cmpf"(%16, %5) <{fastmath = #arith.fastmath<none>, predicate = 2 : i64}> : (f32, f32) -> i1 loc(callsite("iree_program.mlir":10:15 at "iree_program.mlir":5:1))
    "cf.cond_br"(%17, %8, %2)[^bb1, ^bb2] <{operandSegmentSizes = array<i32: 1, 0, 2>}> : (i1, !stream.resource<external>, !stream.timepoint) -> () loc(callsite("iree_program.mlir":11:10 at "iree_program.mlir":5:1))
  ^bb1:  // pred: ^bb0
    %18:2 = "stream.resource.alloca"(%3, %14) <{affinity = #hal.device.affinity<@__device_0>}> : (index, !stream.timepoint) -> (!stream.resource<external>, !stream.timepoint) loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
    %19 = "stream.cmd.execute"(%8, %10#0, %18#0, %3, %3, %3, %18#1) <{affinity = #hal.device.affinity<@__device_0>, operandSegmentSizes = array<i32: 3, 3, 1>}> ({
    ^bb0(%arg1: !stream.resource<external> loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1)), %arg2: !stream.resource<transient> loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1)), %arg3: !stream.resource<external> loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))):
      "stream.cmd.dispatch"(%arg1, %arg2, %arg3, %3, %3, %3, %0, %0, %0, %3, %3, %3) <{entry_points = [@scale_dispatch_1::@scale_dispatch_1_elementwise_4_f32], operandSegmentSizes = array<i32: 0, 0, 3, 3, 3, 3>, resource_accesses = [1 : i32, 1 : i32, 2 : i32]}> : (!stream.resource<external>, !stream.resource<transient>, !stream.resource<external>, index, index, index, index, index, index, index, index, index) -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
      "stream.yield"() : () -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
    }) : (!stream.resource<external>, !stream.resource<transient>, !stream.resource<external>, index, index, index, !stream.timepoint) -> !stream.timepoint loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
    "cf.br"(%18#0, %19)[^bb2] : (!stream.resource<external>, !stream.timepoint) -> () loc(callsite("iree_program.mlir":11:10 at "iree_program.mlir":5:1))
  ^bb2(%20: !stream.resource<external> loc(callsite("iree_program.mlir":11:10 at "iree_program.mlir":5:1)), %21: !stream.timepoint loc(callsite("iree_program.mlir":11:10 at "iree_program.mlir":5:1))):  // 2 preds: ^bb0, ^bb1
    %22 = "stream.timepoint.join"(%13, %21) : (!stream.timepoint, !stream.timepoint) -> !stream.timepoint loc(fused[callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1), callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1), callsite("iree_program.mlir":11:10 at "iree_program.mlir":5:1)])
    %23 = "stream.resource.dealloca"(%10#0, %3, %22) <{affinity = #hal.device.affinity<@__device_0>}> : (!stream.resource<transient>, index, !stream.timepoint) -> !stream.timepoint loc(fused[callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1), callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1), callsite("iree_program.mlir":11:10 at "iree_program.mlir":5:1)])
    %24 = "stream.timepoint.await"(%20, %3, %23) <{operandSegmentSizes = array<i32: 1, 1, 1>}> : (!stream.resource<external>, index, !stream.timepoint) -> !stream.resource<external> loc(callsite("iree_program.mlir":11:10 at "iree_program.mlir":5:1))
    %25 = "stream.tensor.export"(%24, %3) <{affinity = #hal.device.affinity<@__device_0>, source_encoding = tensor<4xf32>}> : (!stream.resource<external>, index) -> !hal.buffer_view loc("iree_program.mlir":5:1)
    "util.return"(%25) : (!hal.buffer_view) -> () loc("iree_program.mlir":5:1)
  }) {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @scale(%input0: tensor<4xf32>) -> (%output0: tensor<4xf32>)"}} : () -> () loc("iree_program.mlir":5:1)
}) {stream.affinity.default = #hal.device.affinity<@__device_0>} : () -> () loc("iree_program.mlir":0:0)