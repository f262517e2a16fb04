// RUN: %opt %s -p 'builtin.module(trace-insert-debug,trace-lower-debug{to=stablehlo})' \
// RUN:   --allow-unregistered-dialect --split-input-file -o %t
// RUN: FileCheck %s < %t
// RUN: not grep -E 'trace\.|arith\.|linalg\.|tensor\.|f64' %t

// Values of one type share a function, and a block updates the table once.
// CHECK-LABEL: func.func @straight
// CHECK-SAME: -> (tensor<4xf32>, tensor<4x75xf32> {sonde.manifest
// CHECK-COUNT-3: call @sonde_summary_1(
// CHECK-NOT: call
// CHECK: func.func private @sonde_summary_1(%{{.*}}: tensor<4xf32>) -> tensor<1x13xui32>
// CHECK-NOT: func.func private
func.func @straight(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "stablehlo.log"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "stablehlo.add"(%0, %x) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// A condition is computed before the loop and at the end of its body.
// CHECK-LABEL: func.func @condition
// CHECK: %[[FIRST:.*]]:2 = call @sonde_condition(%arg0, %arg1, %{{.*}})
// CHECK: "stablehlo.while"(%arg0, %[[FIRST]]#0, %{{.*}})
// CHECK-NEXT: ^bb0(%{{.*}}: tensor<f32>, %[[MORE:.*]]: tensor<i1>, %{{.*}}: tensor<{{.*}}xui32>):
// CHECK-NEXT: "stablehlo.return"(%[[MORE]])
// CHECK: call @sonde_condition(
func.func @condition(%x: tensor<f32>, %end: tensor<f32>) -> tensor<f32> {
  %0 = "stablehlo.while"(%x) ({
  ^bb0(%now: tensor<f32>):
    %more = "stablehlo.compare"(%now, %end) : (tensor<f32>, tensor<f32>) -> tensor<i1>
    "stablehlo.return"(%more) : (tensor<i1>) -> ()
  }, {
  ^bb0(%now: tensor<f32>):
    %next = "stablehlo.sqrt"(%now) : (tensor<f32>) -> tensor<f32>
    "stablehlo.return"(%next) : (tensor<f32>) -> ()
  }) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// XLA can still count the iterations of a counted loop.
// CHECK-LABEL: func.func @counted
// CHECK: "stablehlo.while"
// CHECK-NEXT: ^bb0(%[[NOW:.*]]: tensor<i32>, %{{.*}}: tensor<{{.*}}xui32>):
// CHECK-NEXT: "stablehlo.compare"(%[[NOW]], %arg1)
func.func @counted(%x: tensor<i32>, %end: tensor<i32>) -> tensor<i32> {
  %0 = "stablehlo.while"(%x) ({
  ^bb0(%now: tensor<i32>):
    %more = "stablehlo.compare"(%now, %end) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "stablehlo.return"(%more) : (tensor<i1>) -> ()
  }, {
  ^bb0(%now: tensor<i32>):
    %next = "stablehlo.add"(%now, %now) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "stablehlo.return"(%next) : (tensor<i32>) -> ()
  }) : (tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}

// -----

// CHECK-LABEL: func.func @branches
// CHECK: %{{.*}}:2 = "stablehlo.case"(%arg0)
// CHECK: "stablehlo.return"(%{{.*}}, %{{.*}}) : (tensor<?xf32>, tensor<{{.*}}xui32>)
// CHECK: "stablehlo.return"(%arg1, %{{.*}}) : (tensor<?xf32>, tensor<{{.*}}xui32>)
// CHECK: "stablehlo.dynamic_iota"
func.func @branches(%which: tensor<i32>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = "stablehlo.case"(%which) ({
    %root = "stablehlo.sqrt"(%x) : (tensor<?xf32>) -> tensor<?xf32>
    "stablehlo.return"(%root) : (tensor<?xf32>) -> ()
  }, {
    "stablehlo.return"(%x) : (tensor<?xf32>) -> ()
  }) : (tensor<i32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// Each shard yields its own table, and a call may stand among them.
// CHECK-LABEL: func.func @shards
// CHECK: "sdy.manual_computation"(%arg0, %{{.*}})
// CHECK-SAME: in_shardings = #sdy.sharding_per_value<[<@mesh, [{"x"}]>, <@mesh, [{}, {}, {}]>]>
// CHECK-SAME: out_shardings = #sdy.sharding_per_value<[<@mesh, [{"x"}]>, <@mesh, [{"x"}, {}, {}]>]>
// CHECK: call @root(%{{.*}}, %{{.*}})
// CHECK: (tensor<8xf32>, tensor<[[#ROWS:]]x3x18xui32>)
// CHECK-SAME: -> (tensor<8xf32>, tensor<[[#mul(ROWS, 4)]]x3x18xui32>)
"sdy.mesh"() <{mesh = #sdy.mesh<["y"=2, "x"=4]>, sym_name = "mesh"}> : () -> ()
func.func private @root(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "stablehlo.sqrt"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
func.func @shards(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = "sdy.manual_computation"(%x) <{
      in_shardings = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>, manual_axes = #sdy<manual_axes{"x"}>,
      out_shardings = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>}> ({
  ^bb0(%part: tensor<2xf32>):
    %root = func.call @root(%part) : (tensor<2xf32>) -> tensor<2xf32>
    "sdy.return"(%root) : (tensor<2xf32>) -> ()
  }) : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
