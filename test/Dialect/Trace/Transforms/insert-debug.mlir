// RUN: %opt %s --allow-unregistered-dialect -p 'builtin.module(trace-insert-debug)' -o %t
// RUN: FileCheck %s --implicit-check-not=trace.debug < %t

// The result is the same on one thread, and a second run adds nothing.
// RUN: %opt %s --allow-unregistered-dialect --mlir-disable-threading \
// RUN:   -p 'builtin.module(trace-insert-debug, trace-insert-debug)' | diff %t -

// Two runs of one side each add up to the same.
// RUN: %opt %s --allow-unregistered-dialect -p 'builtin.module( \
// RUN:   trace-insert-debug{pre=false}, trace-insert-debug{post=false})' | diff %t -

// Stripping restores the module, locations included.
// RUN: %opt %s --allow-unregistered-dialect --mlir-print-debuginfo -o %t.plain
// RUN: %opt %s --allow-unregistered-dialect --mlir-print-debuginfo \
// RUN:   -p 'builtin.module(trace-insert-debug{kernels}, trace-strip-debug)' | diff %t.plain -

memref.global "private" @table : memref<2xf32>

// CHECK-LABEL: @values
func.func @values(%x: tensor<?xf32>, %buffer: memref<4xf32>, %ok: i1) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  cf.assert %ok, "not ok"
  // CHECK: trace.debug pre "debug_pre_math_exp1" of "math.exp" operands(%arg0) : tensor<?xf32>
  // CHECK-NEXT: %[[EXP:.*]] = math.exp
  // CHECK-NEXT: trace.debug post "debug_post_math_exp1" of "math.exp" results(%[[EXP]]) : tensor<?xf32> operands(%arg0)
  %0 = math.exp %x : tensor<?xf32>
  // CHECK-NEXT: trace.debug pre "debug_pre_memref_load2" of "memref.load" operands(%arg1, %c0)
  // CHECK: trace.debug post "debug_post_memref_load2"
  %1 = memref.load %buffer[%c0] : memref<4xf32>
  // CHECK: trace.debug pre "debug_pre_math_log10_3"
  // CHECK: trace.debug post "debug_post_math_log10_3"
  %2 = math.log10 %1 : f32
  // CHECK: trace.debug pre "debug_pre_memref_dealloc4" of "memref.dealloc" operands(%arg1)
  // CHECK: trace.debug post "debug_post_memref_dealloc4" of "memref.dealloc"{{$}}
  memref.dealloc %buffer : memref<4xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @regions
func.func @regions(%n: index, %x: tensor<4xf32>) {
  %c1 = arith.constant 1 : index
  // CHECK: trace.debug pre "debug_pre_scf_for5"
  scf.for %i = %c1 to %n step %c1 {
    // CHECK: trace.debug pre "debug_pre_func_call6"
    // CHECK: trace.debug post "debug_post_func_call6"
    func.call @regions(%i, %x) : (index, tensor<4xf32>) -> ()
  }
  // CHECK: trace.debug post "debug_post_scf_for5"
  // CHECK: trace.debug pre "debug_pre_linalg_map7"
  %0 = linalg.map { arith.negf } ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>)
  // CHECK: trace.debug post "debug_post_linalg_map7"
  // CHECK: trace.debug pre "debug_pre_gpu_launch8"
  gpu.launch blocks(%a, %b, %c) in (%d = %c1, %e = %c1, %f = %c1)
             threads(%g, %h, %i) in (%j = %c1, %k = %c1, %l = %c1) {
    %1 = arith.addi %a, %g : index
    gpu.terminator
  }
  // CHECK: trace.debug post "debug_post_gpu_launch8"
  return
}

// CHECK-LABEL: sym_name = "unregistered"
"my.func"() <{function_type = () -> (), sym_name = "unregistered"}> ({
  %0 = "stablehlo.constant"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  // CHECK: trace.debug pre "debug_pre_my_loop9"
  %1:2 = "my.loop"(%0) ({
    // CHECK: trace.debug pre "debug_pre_my_op10"
    // CHECK: trace.debug post "debug_post_my_op10" of "my.op" results(%{{.*}}) : !my.type
    %2 = "my.op"() : () -> !my.type
    // CHECK-NEXT: "my.yield"
    "my.yield"(%2) : (!my.type) -> ()
  }) : (tensor<i32>) -> (i1, i2)
  // CHECK: trace.debug post "debug_post_my_loop9" of "my.loop" results(%[[R:.*]]#0, %[[R]]#1)
  // CHECK-NEXT: "my.return"
  "my.return"() : () -> ()
}) : () -> ()
