"builtin.module"() ({
  "util.global"() <{initial_value = #hal.device.target<"local", [#hal.executable.target<"vmvx", "vmvx-bytecode-fb", {iree.encoding.resolver = #iree_cpu.vmvx_encoding_resolver<>, ukernels = "none"}>]> : !hal.device, sym_name = "__device_0", sym_visibility = "private", type = !hal.device}> : () -> () loc("iree_program.mlir":0:0)
  "flow.executable"() <{sym_name = "scale_dispatch_0", sym_visibility = "private"}> ({
    "flow.executable.export"() <{function_ref = @scale_dispatch_0_elementwise_4_f32, sym_name = "scale_dispatch_0_elementwise_4_f32"}> ({
      %19:3 = "iree_tensor_ext.dispatch.workgroup_count_from_slice"() : () -> (index, index, index) loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
      "flow.return"(%19#0, %19#1, %19#2) : (index, index, index) -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
    }) : () -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
    "builtin.module"() ({
      "func.func"() <{function_type = (!iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) -> (), sym_name = "scale_dispatch_0_elementwise_4_f32"}> ({
      ^bb0(%arg7: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> loc("iree_program.mlir":5:1), %arg8: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>> loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))):
        %15 = "iree_tensor_ext.dispatch.tensor.load"(%arg7) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (!iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>) -> tensor<4xf32> loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
        %16 = "tensor.empty"() : () -> tensor<4xf32> loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
        %17 = "linalg.generic"(%15, %16) <{indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = [#linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 1, 1>}> ({
        ^bb0(%arg9: f32 loc("iree_program.mlir":5:1), %arg10: f32 loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))):
          %18 = "arith.mulf"(%arg9, %arg9) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32 loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
          "linalg.yield"(%18) : (f32) -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
        }) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32> loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
        "iree_tensor_ext.dispatch.tensor.store"(%17, %arg8) <{operandSegmentSizes = array<i32: 1, 1, 0, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (tensor<4xf32>, !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
        "func.return"() : () -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
      }) : () -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
    }) : () -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
    "flow.executable_end"() : () -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
  }) : () -> () loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
  "flow.executable"() <{sym_name = "scale_dispatch_1", sym_visibility = "private"}> ({
    "flow.executable.export"() <{function_ref = @scale_dispatch_1_elementwise_4_f32, sym_name = "scale_dispatch_1_elementwise_4_f32"}> ({
      %14:3 = "iree_tensor_ext.dispatch.workgroup_count_from_slice"() : () -> (index, index, index) loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
      "flow.return"(%14#0, %14#1, %14#2) : (index, index, index) -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
    }) : () -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
    "builtin.module"() ({
      "func.func"() <{function_type = (!iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) -> (), sym_name = "scale_dispatch_1_elementwise_4_f32"}> ({
      ^bb0(%arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> loc("iree_program.mlir":5:1), %arg2: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1)), %arg3: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>> loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))):
        %9 = "iree_tensor_ext.dispatch.tensor.load"(%arg1) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (!iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>) -> tensor<4xf32> loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
        %10 = "iree_tensor_ext.dispatch.tensor.load"(%arg2) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (!iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>) -> tensor<4xf32> loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
        %11 = "tensor.empty"() : () -> tensor<4xf32> loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
        %12 = "linalg.generic"(%9, %10, %11) <{indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = [#linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 2, 1>}> ({
        ^bb0(%arg4: f32 loc("iree_program.mlir":5:1), %arg5: f32 loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1)), %arg6: f32 loc("iree_program.mlir":5:1)):
          %13 = "arith.addf"(%arg4, %arg5) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32 loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
          "linalg.yield"(%13) : (f32) -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
        }) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32> loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
        "iree_tensor_ext.dispatch.tensor.store"(%12, %arg3) <{operandSegmentSizes = array<i32: 1, 1, 0, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (tensor<4xf32>, !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
        "func.return"() : () -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
      }) : () -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
    }) : () -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
    "flow.executable_end"() : () -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
  }) : () -> () loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
  "util.func"() <{function_type = (!hal.buffer_view) -> !hal.buffer_view, sym_name = "scale"}> ({
  ^bb0(%arg0: !hal.buffer_view loc("iree_program.mlir":5:1)):
    %0 = "arith.constant"() <{value = 0.000000e+00 : f32}> : () -> f32 loc(callsite("iree_program.mlir":7:11 at "iree_program.mlir":5:1))
    %1 = "arith.constant"() <{value = 0 : index}> : () -> index loc(callsite("iree_program.mlir":6:9 at "iree_program.mlir":5:1))
    %2 = "hal.tensor.import"(%arg0) <{name = "input0", operandSegmentSizes = array<i32: 1, 0, 0, 0>, target_encoding = tensor<4xf32>}> : (!hal.buffer_view) -> tensor<4xf32> loc("iree_program.mlir":5:1)
    %3 = "flow.dispatch"(%2) <{entry_points = [@scale_dispatch_0::@scale_dispatch_0_elementwise_4_f32], operandSegmentSizes = array<i32: 0, 1, 0, 0>, tied_operands = [-1 : index]}> : (tensor<4xf32>) -> tensor<4xf32> loc(callsite("iree_program.mlir":8:13 at "iree_program.mlir":5:1))
    %4 = "flow.tensor.load"(%3, %1) <{operandSegmentSizes = array<i32: 1, 0, 1>}> : (tensor<4xf32>, index) -> f32 loc(callsite("iree_program.mlir":9:12 at "iree_program.mlir":5:1))
    %5 = "arith.cmpf"(%4, %0) <{fastmath = #arith.fastmath<none>, predicate = 2 : i64}> : (f32, f32) -> i1 loc(callsite("iree_program.mlir":10:15 at "iree_program.mlir":5:1))
    %6 = "scf.if"(%5) ({
      %8 = "flow.dispatch"(%2, %3) <{entry_points = [@scale_dispatch_1::@scale_dispatch_1_elementwise_4_f32], operandSegmentSizes = array<i32: 0, 2, 0, 0>, tied_operands = [-1 : index]}> : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32> loc(callsite("iree_program.mlir":12:14 at "iree_program.mlir":5:1))
      "scf.yield"(%8) : (tensor<4xf32>) -> () loc(callsite("iree_program.mlir":13:5 at "iree_program.mlir":5:1))
    }, {
      "scf.yield"(%2) : (tensor<4xf32>) -> () loc(callsite("iree_program.mlir":15:5 at "iree_program.mlir":5:1))
    }) : (i1) -> tensor<4xf32> loc(callsite("iree_program.mlir":11:10 at "iree_program.mlir":5:1))
    %7 = "hal.tensor.export"(%6) <{name = "output0", source_encoding = tensor<4xf32>}> : (tensor<4xf32>) -> !hal.buffer_view loc("iree_program.mlir":5:1)
    "util.return"(%7) : (!hal.buffer_view) -> () loc("iree_program.mlir":5:1)
  }) {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @scale(%input0: tensor<4xf32>) -> (%output0: tensor<4xf32>)"}} : () -> () loc("iree_program.mlir":5:1)
}) {stream.affinity.default = #hal.device.affinity<@__device_0>} : () -> () loc("iree_program.mlir":0:0)