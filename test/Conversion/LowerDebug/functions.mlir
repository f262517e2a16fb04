// The table passes through functions of any dialect.
// RUN: %opt %s -p 'builtin.module(trace-insert-debug,trace-lower-debug{to=results})' \
// RUN:   --allow-unregistered-dialect --split-input-file | FileCheck %s --implicit-check-not=trace.

// CHECK: function_type = (tensor<2xf32>, [[STATE:tensor<.*xf64>]]) -> (tensor<2xf32>, [[STATE]]), sym_name = "root_body"
// CHECK-SAME: tied_operands = [-1 : index, -1 : index]
// CHECK: function_type = (tensor<2xf32>) -> (tensor<2xf32>, tensor<{{[0-9]+}}x75xf64>), sym_name = "root"
// CHECK: sonde.manifest
// CHECK: sym_name = "main"
// CHECK: "util.call"(%arg0, %{{.*}}) <{callee = @root_body, tied_operands = [-1 : index, -1 : index]}>
// CHECK: "util.return"(%{{.*}}, %{{.*}}) : (tensor<2xf32>, tensor<{{[0-9]+}}x75xf64>)
"util.func"() <{function_type = (tensor<2xf32>) -> tensor<2xf32>, sym_name = "root", tied_operands = [-1 : index]}> ({
^bb0(%x: tensor<2xf32>):
  %0 = math.sqrt %x : tensor<2xf32>
  "util.return"(%0) : (tensor<2xf32>) -> ()
}) : () -> ()
"util.func"() <{function_type = (tensor<2xf32>) -> tensor<2xf32>, sym_name = "main"}> ({
^bb0(%x: tensor<2xf32>):
  %0 = "util.call"(%x) <{callee = @root, tied_operands = [-1 : index]}> : (tensor<2xf32>) -> tensor<2xf32>
  "util.return"(%0) : (tensor<2xf32>) -> ()
}) : () -> ()

// -----

// CHECK: ml_program.func @registered(%{{.*}}: tensor<2xf32>) -> (tensor<2xf32>, tensor<3x75xf64> {sonde.manifest
ml_program.func @registered(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = math.sqrt %x : tensor<2xf32>
  ml_program.return %0 : tensor<2xf32>
}
