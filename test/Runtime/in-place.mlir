// Ops that have to stay in place still bufferize, and their post probes still
// see the operands as they were. Probes are lowered first, and then last.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %opt %s -p 'builtin.module(trace-insert-debug)' -o probed.mlir
// RUN: %opt probed.mlir -p 'builtin.module(trace-lower-debug)' | %to-llvm | %run-describing \
// RUN:   | FileCheck %s --check-prefix=RESULT
// RUN: FileCheck %s < sonde-run/hits.jsonl
// RUN: %opt probed.mlir -p 'builtin.module(convert-elementwise-to-linalg, \
// RUN:   one-shot-bufferize{bufferize-function-boundaries}, trace-lower-debug)' \
// RUN:   | %to-llvm | %run-describing | FileCheck %s --check-prefix=RESULT
// RUN: FileCheck %s < sonde-run/hits.jsonl

// CHECK: "post tensor.insert: f32[2] {5, 2} <- f32[] {5}, f32[2] {1, 2}, index[] {0}"
// CHECK: "post arith.addf: f32[2] {10, 4} <- f32[2] {5, 2}, f32[2] {5, 2}"
// CHECK: "post tensor.insert: f32[2] {10, 5} <- f32[] {5}, f32[2] {10, 4}, index[] {1}"
// CHECK: "post bufferization.materialize_in_destination: f32[2] {20, 10} <- f32[2] {20, 10}, f32[2] {7, 8}"
// RESULT: [20, 10]

func.func private @printMemrefF32(tensor<*xf32>)

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %five = arith.constant 5.0 : f32
  %start = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %other = arith.constant dense<[7.0, 8.0]> : tensor<2xf32>
  %0 = scf.for %i = %c0 to %c2 step %c1 iter_args(%state = %start) -> tensor<2xf32> {
    %1 = tensor.insert %five into %state[%i] : tensor<2xf32>
    %2 = arith.addf %1, %1 : tensor<2xf32>
    scf.yield %2 : tensor<2xf32>
  }
  %3 = bufferization.alloc_tensor() copy(%other) : tensor<2xf32>
  %4 = bufferization.materialize_in_destination %0 in %3 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %5 = tensor.cast %4 : tensor<2xf32> to tensor<*xf32>
  call @printMemrefF32(%5) : (tensor<*xf32>) -> ()
  return
}
